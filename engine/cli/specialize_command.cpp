#include <fmt/core.h>

#include <algorithm>

#include "cli/common.h"
#include "cli/declarations.h"
#include "cli/optimize_job.h"
#include "cli/specialize_output.h"
#include "driver/specialized_object.h"
#include "formats/rewrites/result_files.h"
#include "proof/splice/spelling.h"

namespace bpftrim {
namespace {

using Jobs = std::vector<SpecializationJob>;

constexpr DeclarationKind kKind{"specialization", "specialize", "an object"};

DeclaredSpecialization declared_by_flags(const Arguments& arguments) {
  return {.object = arguments.objects.front(),
          .maps = arguments.maps,
          .frozen = arguments.frozen,
          .vouched = arguments.vouched,
          .constants = parse_globals(arguments.constants, "--set"),
          .packets = arguments.packets,
          .program = arguments.program,
          .unsampled = arguments.unsampled};
}

bool has_flags_of_an_entry(const Arguments& arguments) {
  return !(arguments.maps.empty() && arguments.frozen.empty() && arguments.vouched.empty() &&
           arguments.constants.empty() && arguments.packets.empty() && arguments.program.empty() &&
           arguments.unsampled.empty());
}

SpecializationJob job_for(const DeclaredSpecialization& declared, const std::filesystem::path& output,
                          Arguments arguments) {
  arguments.objects = {declared.object};
  arguments.maps = declared.maps;
  arguments.packets = declared.packets;
  SpecializationJob job(declared, output, arguments);
  at_origin(declared.origin, [&] { check_outputs(arguments, {output}); });
  return job;
}

/// The dumps and the packets are the jobs' own, so the search gets its workloads later.
OptimizeJob search_for(Arguments arguments, const Jobs& jobs) {
  const std::string goal = std::exchange(arguments.goal, "size");
  arguments.maps.clear();
  arguments.packets.clear();
  std::vector<Input> compiled;
  for (const SpecializationJob& job : jobs) compiled.push_back(job.input);
  OptimizeJob search(arguments, compiled);
  search.options.settings.goal = parse_goal(goal);
  return search;
}

/// The tables and the guards are global data. A program that has none of its own may load on kernels without that.
void require_global_data(const SpecializationJob& job, KernelVersion oldest) {
  if (oldest >= KernelVersion{5, 2} || job.record.specialization.snapshots.empty()) return;
  for (const std::size_t program : job.input.programs()) {
    const auto uses_globals = [&](std::size_t index) {
      return std::ranges::count(job.input.function(index).environment.references, RefKind::Global, &Reference::kind) >
             0;
    };
    if (std::ranges::any_of(job.input.reach(program), uses_globals)) continue;
    throw InputError(
        fmt::format("{}: specialized code keeps its tables in global data, which needs --min-kernel 5.2, "
                    "and {} loads without",
                    job.input.path.string(), job.input.function(program).name));
  }
}

/// Whatever the search times runs armed.
Workload armed_workload(Workload workload, const Object& specialized) {
  std::ranges::move(arming_entries(specialized), std::back_inserter(workload.entries));
  return workload;
}

/// Nothing if a result does not behave as its input does, which has then been said.
std::optional<OptimizeResult> specialize_and_optimize(const Arguments& arguments, Jobs& jobs) {
  if (jobs.empty()) return OptimizeResult{.rewrites = own_rewrites(arguments)};
  // Whatever is wrong with the inputs or the flags is found before a kernel is started.
  OptimizeJob search = search_for(arguments, jobs);
  for (const SpecializationJob& job : jobs) require_global_data(job, search.options.settings.oldest_kernel);
  const Kernels kernels = open_kernels_for_results(arguments.kernels, search.options);
  const KernelLimits limits = limits_of(to_text(search.options.settings.oldest_kernel));
  std::vector<Input> specialized;
  for (SpecializationJob& job : jobs) {
    at_origin(job.declared.origin,
              [&] { specialized.push_back(job.specialize(kernels, limits, search.options.setups)); });
    search.options.workloads.push_back(armed_workload(job.workload, specialized.back().object));
    for (const std::string& line : job.warnings) warn(fmt::format("{}: {}", job.input.path.string(), line));
  }

  OptimizeResult result = search.run(specialized, kernels);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    SpecializationJob& job = jobs[i];
    result.report.objects[i].output = job.output.string();
    if (const auto difference = job.compare(Object::parse(result.objects[i], job.output.string()), kernels)) {
      warn(fmt::format("{}: on {}, {}. Nothing is written; please report this", job.input.path.string(),
                       job.declared.packets.string(), *difference));
      return std::nullopt;
    }
  }
  return result;
}

/// Writes the results and `--rewrites`, which loses the specializations named in `dropped`.
ExitCode run_jobs(const Arguments& arguments, Jobs& jobs, const std::vector<std::string>& dropped = {}) {
  std::optional<OptimizeResult> result = specialize_and_optimize(arguments, jobs);
  if (!result) return kDiffers;
  ResultFiles files(arguments.rewrites, [&](RewriteFile& file) {
    result->changes.apply_to(file);
    for (const std::string& name : dropped) file.drop_result(name);
    for (const SpecializationJob& job : jobs) file.put_specialization(job.record, job.output);
  });
  for (std::size_t i = 0; i < jobs.size(); ++i) files.add(jobs[i].output, result->objects[i]);
  files.commit();
  warn_of_dropped(arguments, kKind, dropped);
  publish(arguments, to_json(jobs, result->report), to_table(jobs, result->report));
  return kDone;
}

ExitCode specialize_declared(const Arguments& arguments) {
  if (has_flags_of_an_entry(arguments))
    throw InputError("name the object that these flags are for; declared specializations have their own");
  const std::vector<DeclaredSpecialization>& all = arguments.configuration.specializations;
  const std::vector<std::string> dropped = no_longer_declared(own_rewrites(arguments).specializations, all);
  require_declarations(arguments, kKind, all.size(), dropped);
  Jobs jobs;
  for (const DeclaredSpecialization& declared : all)
    jobs.push_back(job_for(declared, arguments.output / declared.output, arguments));
  return run_jobs(arguments, jobs, dropped);
}

ExitCode list_sites(const Arguments& arguments) {
  if (arguments.objects.empty() || !arguments.output.empty() || has_flags_of_an_entry(arguments))
    throw InputError("--sites takes an object, and neither an output nor what to specialize it to");
  const Input input = read_inputs(arguments.objects).front();
  check_outputs(arguments, {});
  const Specializer specializer(input.object, resizable_maps(arguments));
  publish(arguments, sites_json(input.path.string(), specializer), sites_table(specializer));
  return kDone;
}

/// A record lacks the dumps that are of no use, and excludes what no kernel loaded as well.
bool keeps_to(const SpecializationRecord& record, const SpecializationRecord& asked) {
  const Specialization& made = record.specialization;
  const Specialization& allowed = asked.specialization;
  const auto is_allowed = [&](const Snapshot& snapshot) { return std::ranges::count(allowed.snapshots, snapshot) > 0; };
  return record.source.path == asked.source.path && made.constants == allowed.constants &&
         std::ranges::all_of(made.snapshots, is_allowed) && std::ranges::includes(made.excluded, allowed.excluded);
}

}  // namespace

ExitCode run_specialize(const Arguments& arguments) {
  if (arguments.lists_sites) return list_sites(arguments);
  if (arguments.objects.empty()) return specialize_declared(arguments);
  if (arguments.maps.empty() && arguments.constants.empty())
    throw InputError("there is nothing to specialize to; give --map or --set, or see the maps with --sites");
  if (arguments.output.empty()) throw InputError("name the specialized object with -o");
  if (!is_file_name(arguments.output.filename().string()))
    throw InputError(fmt::format(R"(the output "{}" must name a file)", arguments.output.string()));
  Jobs jobs;
  jobs.push_back(job_for(declared_by_flags(arguments), arguments.output, arguments));
  return run_jobs(arguments, jobs);
}

std::optional<std::string> undeclared_specialization(const Config& config, const RewriteFile& file) {
  for (const SpecializationRecord& record : file.specializations) {
    const auto declared = std::ranges::find(config.specializations, record.name, &DeclaredSpecialization::output);
    if (declared == config.specializations.end())
      return fmt::format("{}: the specialization {} is not declared", file.name, record.name);
    // The capture decides only which keys are fast, and need not be at hand.
    DeclaredSpecialization asked = *declared;
    asked.packets.clear();
    asked.program.clear();
    if (!keeps_to(record, SpecializationJob(asked, record.name, {.configuration = config}).record)) {
      return fmt::format("{}: the specialization {} has another input, other dumps or other options than {} declares",
                         file.name, record.name, declared->origin);
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
