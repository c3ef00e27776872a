#include "driver/optimize/search_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/selection.h"
#include "driver/traffic.h"
#include "formats/cost_file.h"
#include "formats/rewrites/updates.h"
#include "kernel/optional_kernel.h"
#include "support/error.h"
#include "workload/map_dump.h"

namespace bpftrim {

std::set<std::string> SearchRequest::resizable_maps() const {
  std::set<std::string> names = options.settings.resizable_maps;
  for (const Setting& map : project.config.resizable_maps) names.insert(map.text);
  return names;
}

std::vector<std::string> SearchRequest::exclusions() const {
  std::vector<std::string> patterns = options.exclude;
  for (const Setting& pattern : project.config.exclude) patterns.push_back(pattern.text);
  return patterns;
}

std::set<std::size_t> SearchRequest::opaque_functions(const Input& input) const {
  std::vector<std::string> patterns = exclusions();
  std::ranges::copy(retyped_programs(input, project.config.setups), std::back_inserter(patterns));
  return excluded_functions(input, patterns);
}

FileUses SearchRequest::files() const {
  FileUses files{{rewrites, "the rewrite file"}, {costs, "the cost profile"}};
  for (const std::filesystem::path& path : reuse) files.push_back({path, "the rewrite file"});
  return project.beside(std::move(files));
}

RewriteFile SearchRequest::own_rewrites() const {
  if (rewrites.empty()) return {};
  RewriteFile file = read_rewrites_if_any(rewrites);
  require_writable(rewrites);
  return file;
}

SearchJob::SearchJob(const SearchRequest& request, const Frontend& frontend, const std::vector<Input>& inputs)
    : options(request.options), request_(request), frontend_(frontend), machines_(machines_of(inputs)) {
  options.costs = request.costs.empty() ? default_cost_profile() : read_cost_profile(request.costs);
  apply_configuration(inputs);
  validate(options, inputs);
  read_earlier_rewrites();
  if (options.shard.count > 1 && request.rewrites.empty())
    frontend.warn("--shard without --rewrites leaves no file for a merging job");
}

/// One file serves a whole project, and a run may cover a part of it. So what matches nothing here only warns.
/// Its protections add to those of the flags. For the rest, a flag wins.
void SearchJob::apply_configuration(const std::vector<Input>& inputs) {
  const Config& config = request_.project.config;
  Settings& settings = options.settings;
  if (const auto& oldest = config.min_kernel; oldest && !request_.sets_min_kernel)
    at_origin(oldest->origin, [&] { settings.oldest_kernel = parse_kernel_version(oldest->text); });
  if (const auto& goal = config.goal; goal && !request_.sets_goal)
    at_origin(goal->origin, [&] { settings.goal = parse_goal(goal->text); });
  for (const Setting& rule : config.allow) {
    if (!request_.sets_rules) at_origin(rule.origin, [&] { allow(settings.rules, rule.text); });
  }
  for (const Setting& pattern : config.exclude) {
    const auto has_match = [&](const Input& input) { return !excluded_functions(input, {pattern.text}).empty(); };
    if (std::ranges::any_of(inputs, has_match)) {
      options.exclude.push_back(pattern.text);
    } else {
      frontend_.warn(fmt::format(R"({}: no function or section matches "{}")", pattern.origin, pattern.text));
    }
  }
  for (const Setting& map : config.resizable_maps) {
    if (std::ranges::any_of(inputs, [&](const Input& input) { return has_map(input, map.text); })) {
      settings.resizable_maps.insert(map.text);
    } else {
      frontend_.warn(fmt::format(R"({}: no input has the map "{}")", map.origin, map.text));
    }
  }
  options.setups = config.setups;
  for (const Input& input : inputs) {
    for (const std::string& program : retyped_programs(input, config.setups)) {
      frontend_.warn(
          fmt::format("{}: {} is excluded, since a configuration gives it another context than its section does",
                      input.path.string(), program));
      options.exclude.push_back(program);
    }
  }
  for (const auto& [problem, origin] : unmatched_in_setups(config, inputs))
    frontend_.warn(fmt::format("{} ({})", problem, origin));
}

/// A file to reuse that cannot be read is left out: its shard may have been lost.
void SearchJob::read_earlier_rewrites() {
  earlier_ = {request_.own_rewrites()};
  for (const auto& path : request_.reuse) {
    try {
      earlier_.push_back(RewriteFile::read(path));
    } catch (const InputError& error) {
      frontend_.warn(unread_.emplace_back(fmt::format("{}; going on without that file", error.what())));
    }
  }
}

/// Each input gets the dumps of the maps that it has. A dump that no input has a map for goes to all, to be refused.
void SearchJob::read_workloads(const TrafficFiles& traffic, const std::vector<Input>& inputs) {
  if (options.settings.goal != Goal::Latency) {
    if (traffic.names_files()) throw InputError("--packets and --map are for timing, and need --goal latency");
    if (!traffic.slots.empty() || !traffic.warm_ups.empty() || !traffic.arguments.empty() ||
        !traffic.configuration.empty() || !traffic.globals.empty() || !traffic.program.empty())
      throw InputError("--slot, --warm-up, --argument, --configuration, --set and --program need --goal latency");
    return;
  }
  std::vector<NamedObject> objects;
  objects.reserve(inputs.size());
  for (const Input& input : inputs) objects.push_back({input.path.string(), input.object});
  check_traffic(traffic, objects);
  options.setup_to_run_under = setup_to_run_under(traffic, request_.project.config, objects);
  options.programs_to_run = traffic.program;
  const auto is_for = [](const std::string& dump, const Input& input) {
    return has_map(input, split_dump_argument(dump).map);
  };
  for (const Input& input : inputs) {
    std::vector<std::string> dumps;
    std::ranges::copy_if(traffic.maps, std::back_inserter(dumps), [&](const std::string& dump) {
      return is_for(dump, input) ||
             std::ranges::none_of(inputs, [&](const Input& other) { return is_for(dump, other); });
    });
    Workload& workload = options.workloads.emplace_back(read_traffic(traffic, input.object));
    try {
      workload.entries = read_map_entries(dumps, input.object, request_.deadline());
    } catch (const DeadlinePassed&) {
      frontend_.warn(fmt::format("{}: the deadline came before its dumps were read", input.path.string()));
    }
  }
  if (options.declared_runs.size() < inputs.size())
    std::ranges::for_each(options.workloads.front().notes, frontend_.warn);
}

void SearchJob::read_own_or_declared_workloads(const TrafficFiles& traffic, const std::vector<Input>& inputs) {
  const Config& config = request_.project.config;
  if (options.settings.goal == Goal::Latency && !traffic.names_files()) {
    for (const auto& [problem, origin] : unmatched_in_workloads(config, inputs))
      frontend_.warn(fmt::format("{} ({})", problem, origin));
    try {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        for (DeclaredRun& run : read_declared_runs(config, inputs[i], traffic, request_.deadline())) {
          std::ranges::for_each(run.workload.notes, frontend_.warn);
          options.declared_runs[i].push_back(std::move(run));
        }
      }
    } catch (const DeadlinePassed&) {
      frontend_.warn("the deadline came before the dumps of the workloads were read");
    }
  }
  read_workloads(traffic, inputs);
}

Kernels SearchJob::start_kernels() const {
  Kernels kernels = open_kernels(request_.project, frontend_, machines_, {}, request_.deadline());
  const auto* const oldest = std::ranges::find_if(kStockKernels, [&](std::string_view stock) {
    return parse_kernel_version(stock) >= options.settings.oldest_kernel;
  });
  if (!request_.project.kernel_sources().empty() || kernels.empty() || oldest == kStockKernels.end()) return kernels;
  for (const auto& [source, is_sibling] : plan_kernels({parse_kernel(*oldest)}, machines_)) {
    if (std::ranges::count(kernels, source.name, &Kernel::name) > 0) continue;
    Kernel& guest = *kernels.emplace_back(std::make_unique<OptionalKernel>(
        source.name, [source = source](const Patience& patience) { return open_optional_guest(source, patience); },
        options.deadline,
        [name = source.name, warn = frontend_.warn](const std::string& cause) {
          warn(fmt::format("the result is not checked on Linux {}: {}", name, cause));
        }));
    Machines audience = is_sibling ? Machines() : machines_;
    std::erase_if(audience, [](const Machine* machine) { return machine == &kAmd64 || machine == &kArm64; });
    audience.insert(&source.wanted_machine());
    guest.take_only(std::move(audience));
  }
  return kernels;
}

OptimizeResult SearchJob::run(const std::vector<Input>& inputs, const Kernels& kernels) const {
  OptimizeResult result = optimize(inputs, options, earlier_, kernels, frontend_.observe_search(options.time.count()));
  for (OptimizeReport::File& file : result.report.objects) file.output = file.input;
  result.report.deadline_reached = request_.deadline().has_passed();
  std::vector<std::string>& warnings = result.report.warnings;
  std::ranges::for_each(warnings, frontend_.warn);
  warnings.insert(warnings.begin(), unread_.begin(), unread_.end());
  return result;
}

OptimizeReport optimize_files(const OptimizeRequest& request, const Frontend& frontend) {
  const FilePaths objects = frontend.bpf_objects(request.objects);
  const std::vector<Input> inputs = read_inputs(objects);
  // The output of several inputs is a folder, however many are left.
  const bool is_folder = request.objects.size() > 1 && !request.output.empty();
  const FilePaths outputs = output_paths(inputs, is_folder ? request.output / "" : request.output);
  frontend.check_files(objects, result_paths(inputs, outputs), request.traffic.beside(request.search.files()));

  SearchJob search(request.search, frontend, inputs);
  search.read_own_or_declared_workloads(request.traffic, inputs);
  OptimizeResult result = search.run(inputs, search.start_kernels());

  ResultFiles files(request.search.rewrites, [&](RewriteFile& file) { result.changes.apply_to(file); });
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    files.add(outputs[i], result.objects[i]);
    result.report.objects[i].output = outputs[i].string();
  }
  files.commit();
  return std::move(result.report);
}

}  // namespace bpftrim
