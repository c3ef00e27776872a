#include "cli/fusion_job.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "cli/common.h"
#include "cli/declarations.h"
#include "cli/optimize_job.h"
#include "driver/check/fusion_limits.h"
#include "driver/replay/derivation.h"
#include "driver/selection.h"
#include "formats/rewrites/result_files.h"
#include "support/error.h"
#include "support/scanner.h"
#include "workload/map_dump.h"
#include "workload/slot_dump.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// A.o, or A.o:PROGRAM. A file's own name may have a colon.
std::pair<fs::path, std::string> file_and_program(const fs::path& argument) {
  const std::string text = argument.string();
  const std::size_t colon = text.rfind(':');
  std::error_code ignored;
  if (colon == std::string::npos || fs::exists(argument, ignored)) return {argument, ""};
  if (colon == 0 || colon + 1 == text.size()) throw InputError(fmt::format("{}: expected A.o or A.o:PROGRAM", text));
  return {text.substr(0, colon), text.substr(colon + 1)};
}

/// Leaves each file once among the objects.
std::vector<ChainMember> take_members(Arguments& arguments) {
  std::vector<ChainMember> members;
  std::vector<fs::path> files;
  for (const fs::path& argument : arguments.objects) {
    const auto member = file_and_program(argument);
    std::error_code ignored;
    const auto is_it = [&](const fs::path& file) { return fs::equivalent(file, member.first, ignored); };
    members.push_back({static_cast<std::size_t>(std::ranges::find_if(files, is_it) - files.begin()), member.second});
    if (members.back().input == files.size()) files.push_back(member.first);
  }
  arguments.objects = std::move(files);
  return members;
}

/// Takes the dumps of program arrays out of the arguments. The others are for timing.
void take_slot_dumps(Arguments& arguments, const std::vector<NamedObject>& inputs, Fusion& fusion) {
  const std::size_t taken = std::erase_if(arguments.maps, [&](const std::string& dump) {
    const DumpArgument given = split_dump_argument(dump);
    const std::string& name = given.map;
    const auto owner = std::ranges::find_if(inputs, [&](const NamedObject& input) {
      return std::ranges::any_of(input.object.maps(), [&](const MapDefinition& map) {
        return map.name == name && map.shape.type == BPF_MAP_TYPE_PROG_ARRAY;
      });
    });
    if (owner == inputs.end() && arguments.goal != "latency")
      throw InputError(fmt::format("--map {}: is no program array, and other maps need --goal latency", name));
    if (owner == inputs.end()) return false;
    if (arguments.programs.empty()) {
      throw InputError(fmt::format(
          "--map {}: a dump has only the ids of programs; add --programs with what `bpftool prog show -j` prints",
          name));
    }
    add_slot_dump(fusion, name, given.file, arguments.programs, owner->object);
    return true;
  });
  if (taken == 0 && !arguments.programs.empty()) throw InputError("--programs is for a --map of a program array");
}

void fuse_filters(FusionJob& job) {
  const Arguments& arguments = job.arguments;
  SeccompReport& report = job.seccomp;
  report.paths = {arguments.output};
  check_filter_outputs(arguments, report.paths);
  report.fusion = fuse_seccomp(job.filters, {arguments.frequencies, arguments.arch});
  const std::vector<SeccompFusion::Output>& outputs = report.fusion.outputs;
  if (outputs.size() > 1) {
    report.paths.clear();
    for (std::size_t i = 0; i < outputs.size(); ++i) report.paths.push_back(part_path(arguments.output, i));
    check_filter_outputs(arguments, report.paths);
  }
  job.record.arch = report.fusion.arch;
  for (const SeccompFusion::Output& output : outputs) job.record.filters.push_back(output.code.bytes());
}

/// An exclusion protects code that the application patches, and must not lapse when that code moves to another program.
void refuse_excluded_members(const Arguments& arguments, const FusedObject& fused) {
  const std::vector<std::string> patterns = exclusion_patterns(arguments);
  const auto excluded_in = [&](const Object& object) {
    std::set<std::string> names;
    for (const std::size_t index : excluded_functions(Input::of({}, "", object), patterns))
      names.insert(object.functions()[index].name);
    return names;
  };
  const std::set<std::string> before = excluded_in(fused.unfused);
  const std::set<std::string> after = excluded_in(fused.object);
  for (const FusionReport::Run& run : fused.report.runs) {
    const auto member = std::ranges::find_first_of(run.members, before);
    if (member == run.members.end() || after.contains(run.name)) continue;
    throw InputError(
        fmt::format("{} is excluded, but its code would be optimized in {}; exclude that too", *member, run.name));
  }
}

/// Whether the application may patch a member's code, or load it as a program with another context.
bool has_opaque_member(const Arguments& arguments, const FusedObject& fused) {
  const Input input = Input::of({}, "", fused.unfused);
  std::vector<std::string> patterns = exclusion_patterns(arguments);
  std::ranges::copy(retyped_programs(input, arguments.configuration.setups), std::back_inserter(patterns));
  return std::ranges::any_of(excluded_functions(input, patterns), [&](std::size_t index) {
    return std::ranges::any_of(fused.report.runs, [&](const FusionReport::Run& run) {
      return std::ranges::count(run.members, input.function(index).name) > 0;
    });
  });
}

/// A result is for `oldest` and all later kernels. The JITs for x86-64 and arm64 count a call of an empty slot before
/// Linux 6.12, and not since.
bool disagree_on_empty_calls(KernelVersion oldest, const Kernels& kernels) {
  constexpr KernelVersion kFirstWithFreeCalls{6, 12};
  return oldest < kFirstWithFreeCalls ||
         std::ranges::any_of(
             kernels,
             [&](const std::unique_ptr<Kernel>& kernel) {
               const std::string release = kernel->release();
               Scanner in(release);
               const auto major = static_cast<int>(in.accept_numbered("").value_or(0));
               return KernelVersion{major, static_cast<int>(in.accept_numbered(".").value_or(0))} < kFirstWithFreeCalls;
             });
}

/// A run that counts its calls may be a loop, which verifiers accept only since Linux 5.3.
RunObstacle with_loop_limit(KernelVersion oldest, RunObstacle obstacle) {
  if (oldest >= KernelVersion{5, 3}) return obstacle;
  return [obstacle = std::move(obstacle)](const FusedObject& fused, const FusionReport::Run& run) {
    return run.counts_calls ? "a count of tail calls needs --min-kernel 5.3, for its loop" : obstacle(fused, run);
  };
}

/// The fused object of each job that has programs, cut where there is an obstacle.
std::vector<Input> fuse_programs(std::vector<FusionJob>& jobs, const RunObstacle& obstacle) {
  std::vector<Input> inputs;
  for (FusionJob& job : jobs) {
    std::optional<Fusion>& fusion = job.record.programs;
    at_origin(job.origin, [&] {
      if (!fusion) return;
      check_outputs(job.arguments, {job.arguments.output});
      fusion = fit_fusion(job.objects, *fusion, obstacle);
      FusedObject fused = fuse(job.objects, *fusion);
      refuse_excluded_members(job.arguments, fused);
      // The first, uncut fusion has every member, so the one that is kept knows of them all.
      fusion->keeps_checks |= has_opaque_member(job.arguments, fused);
      job.fused = std::move(fused.report);
      inputs.push_back(Input::of(job.arguments.output, job.record.object_name(), std::move(fused.object)));
    });
  }
  return inputs;
}

OptimizeResult fuse_and_optimize(const Arguments& arguments, std::vector<FusionJob>& jobs) {
  // Whatever is wrong with the inputs or the flags is found before a kernel is started.
  const std::vector<Input> uncut =
      fuse_programs(jobs, [](const FusedObject&, const FusionReport::Run&) { return std::optional<std::string>(); });
  if (uncut.empty()) return {.rewrites = own_rewrites(arguments)};
  const OptimizeJob search(arguments, uncut);
  const Kernels kernels = open_kernels_for_results(arguments.kernels, search.options);
  const KernelVersion oldest = search.options.settings.oldest_kernel;
  for (FusionJob& job : jobs) {
    if (std::optional<Fusion>& fusion = job.record.programs; fusion && fusion->assumes_empty_slots)
      fusion->keeps_empty_calls = !fusion->counts_empty_slots && disagree_on_empty_calls(oldest, kernels);
    if (const std::optional<Fusion>& fusion = job.record.programs; fusion && fusion->kind == FusionKind::Chain) {
      at_origin(job.origin, [&] {
        require_loads_after_linking(job.objects, link_chain(job.objects, *fusion), kernels, search.options.setups);
      });
    }
  }
  const RunObstacle obstacle = load_obstacles(limits_of(to_text(oldest)), kernels, search.options.setups);
  const std::vector<Input> fused = fuse_programs(jobs, with_loop_limit(oldest, obstacle));
  OptimizeResult result = search.run(fused, kernels);
  for (std::size_t i = 0; i < fused.size(); ++i) result.report.objects[i].output = fused[i].path.string();
  return result;
}

void require_distinct_outputs(const std::vector<FusionJob>& jobs) {
  for (const FusionJob& job : jobs) {
    for (const FusionJob& other : jobs) {
      if (&job != &other && std::ranges::count(other.seccomp.paths, job.arguments.output) > 0)
        throw InputError(fmt::format("{}: {} is also a part of {}", job.origin, job.record.name, other.record.name));
    }
  }
}

}  // namespace

FusionJob::FusionJob(Arguments given, std::optional<Fusion> fusion, std::string place)
    : arguments(std::move(given)), origin(std::move(place)) {
  record = {.name = arguments.output.filename().string(), .is_declared = !origin.empty()};
  at_origin(origin, [&] {
    if (!arguments.output.has_filename())
      throw InputError(fmt::format("the output \"{}\" must name a file", arguments.output.string()));
    if (!fusion) {
      filters = read_filters(arguments.objects);
      for (const NamedFilter& filter : filters)
        record.sources.push_back({recorded_path(filter.name), source_digest(filter.code)});
      return;
    }
    if (fusion->kind == FusionKind::Chain) fusion->members = take_members(arguments);
    for (Input& input : read_inputs(arguments.objects)) {
      for (const std::string& map : resizable_maps(arguments)) {
        // Linking may give a map of a chain another name.
        if (fusion->kind == FusionKind::Chain || has_map(input, map)) fusion->resizable_maps.insert(map);
      }
      record.sources.push_back({recorded_path(input.path), source_digest(input)});
      objects.push_back({input.path.string(), std::move(input.object)});
    }
    take_slot_dumps(arguments, objects, *fusion);
    record.programs = std::move(fusion);
  });
}

FusionJob FusionJob::of(const DeclaredFusion& declared, const fs::path& folder, Arguments arguments) {
  arguments.objects = declared.inputs;
  arguments.output = folder / declared.output;
  arguments.maps = declared.maps;
  arguments.programs = declared.programs;
  arguments.frequencies = declared.frequencies;
  arguments.arch = declared.arch;
  // None of its dumps is for timing.
  arguments.goal = "size";
  return {std::move(arguments), declared.fusion, declared.origin};
}

OptimizeReport run_fusions(const Arguments& arguments, std::vector<FusionJob>& jobs,
                           const std::vector<std::string>& dropped) {
  for (FusionJob& job : jobs) {
    if (!job.record.programs) at_origin(job.origin, [&] { fuse_filters(job); });
  }
  require_distinct_outputs(jobs);
  OptimizeResult result = fuse_and_optimize(arguments, jobs);

  ResultFiles files(arguments.rewrites, [&](RewriteFile& file) {
    result.changes.apply_to(file);
    for (const std::string& name : dropped) file.drop_result(name);
    for (const FusionJob& job : jobs) file.put_fusion(job.record, job.arguments.output);
  });
  auto object = result.objects.begin();
  for (const FusionJob& job : jobs) {
    if (job.record.programs) files.add(job.arguments.output, *object++);
    for (std::size_t i = 0; i < job.seccomp.paths.size(); ++i) files.add(job.seccomp.paths[i], job.record.filters[i]);
  }
  files.commit();
  for (const FusionJob& job : jobs) {
    if (job.record.programs) continue;
    clear_earlier_result(job.arguments, job.seccomp.paths);
    for (const std::string& warning : job.seccomp.fusion.warnings) warn(warning);
  }
  return std::move(result.report);
}

}  // namespace bpftrim
