#include <fmt/core.h>

#include <algorithm>

#include "cli/common.h"
#include "cli/optimize_job.h"
#include "cli/report_json.h"
#include "cli/tables.h"
#include "cli/terminal.h"
#include "driver/check/setup_check.h"
#include "driver/selection.h"
#include "formats/cost_file.h"
#include "formats/rewrites/result_files.h"
#include "support/error.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

OptimizeOptions options_from(const Arguments& arguments) {
  OptimizeOptions options{
      .time = std::chrono::duration<double>(arguments.time),
      .costs = arguments.costs.empty() ? default_cost_profile() : read_cost_profile(arguments.costs),
      .exclude = arguments.exclude,
      .seed = arguments.seed,
      .threads = thread_count(arguments)};
  if (arguments.deadline)
    options.deadline =
        Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(*arguments.deadline));
  parse_flag("--shard", [&] { options.shard = parse_shard(arguments.shard); });
  Settings& settings = options.settings;
  parse_flag("--goal", [&] { settings.goal = parse_goal(arguments.goal); });
  if (!arguments.isa.empty()) parse_flag("--isa", [&] { settings.rules.isa = parse_isa(arguments.isa); });
  if (!arguments.min_kernel.empty())
    parse_flag("--min-kernel", [&] { settings.oldest_kernel = parse_kernel_version(arguments.min_kernel); });
  for (const std::string& name : arguments.allow) parse_flag("--allow", [&] { allow(settings.rules, name); });
  settings.resizable_maps.insert(arguments.resizable_maps.begin(), arguments.resizable_maps.end());
  return options;
}

/// One file serves a whole project, and a run may cover a part of it. So what matches nothing here only warns.
/// Its protections add to those of the flags. For the rest, a flag wins.
void apply_configuration(const Arguments& arguments, const std::vector<Input>& inputs, OptimizeOptions& options) {
  const Config& config = arguments.configuration;
  Settings& settings = options.settings;
  if (const auto& oldest = config.min_kernel; oldest && arguments.min_kernel.empty())
    parse_flag(oldest->origin, [&] { settings.oldest_kernel = parse_kernel_version(oldest->text); });
  for (const Setting& rule : config.allow) {
    if (arguments.allow.empty()) parse_flag(rule.origin, [&] { allow(settings.rules, rule.text); });
  }
  for (const Setting& pattern : config.exclude) {
    const auto has_match = [&](const Input& input) { return !excluded_functions(input, {pattern.text}).empty(); };
    if (std::ranges::any_of(inputs, has_match)) {
      options.exclude.push_back(pattern.text);
    } else {
      warn(fmt::format(R"({}: no function or section matches "{}")", pattern.origin, pattern.text));
    }
  }
  for (const Setting& map : config.resizable_maps) {
    if (std::ranges::any_of(inputs, [&](const Input& input) { return has_map(input, map.text); })) {
      settings.resizable_maps.insert(map.text);
    } else {
      warn(fmt::format(R"({}: no input has the map "{}")", map.origin, map.text));
    }
  }
  options.setups = config.setups;
  for (const Input& input : inputs) {
    for (const std::string& program : retyped_programs(input, config.setups)) {
      warn(fmt::format("{}: {} is excluded, since a configuration gives it another context than its section does",
                       input.path.string(), program));
      options.exclude.push_back(program);
    }
  }
  for (const Finding& finding : check_setups(config, inputs)) warn(to_text(finding));
}

/// Each input gets the dumps of the maps that it has. A dump that no input has a map for goes to all, to be refused.
std::vector<Workload> workloads_for(const Arguments& arguments, const std::vector<Input>& inputs, Goal goal) {
  std::vector<Workload> workloads;
  if (goal != Goal::Latency) {
    if (!arguments.packets.empty() || !arguments.maps.empty())
      throw InputError("--packets and --map are for timing, and need --goal latency");
    return workloads;
  }
  const auto is_for = [](const std::string& dump, const Input& input) {
    return has_map(input, split_dump_argument(dump).map);
  };
  for (const Input& input : inputs) {
    std::vector<std::string> dumps;
    std::ranges::copy_if(arguments.maps, std::back_inserter(dumps), [&](const std::string& dump) {
      return is_for(dump, input) ||
             std::ranges::none_of(inputs, [&](const Input& other) { return is_for(dump, other); });
    });
    workloads.push_back(read_workload(arguments.packets, dumps, input.object));
  }
  for (const std::string& line : workloads.front().notes) warn(line);
  return workloads;
}

/// A file to reuse that cannot be read is left out, with a line in `warnings`: its shard may have been lost.
std::vector<RewriteFile> earlier_rewrites(const Arguments& arguments, std::vector<std::string>& warnings) {
  std::vector<RewriteFile> files{own_rewrites(arguments)};
  for (const auto& path : arguments.reuse) {
    try {
      files.push_back(RewriteFile::read(path));
    } catch (const InputError& error) {
      warnings.push_back(fmt::format("{}; going on without that file", error.what()));
    }
  }
  return files;
}

}  // namespace

RewriteFile own_rewrites(const Arguments& arguments) {
  if (arguments.rewrites.empty()) return {};
  RewriteFile file = read_rewrites_if_any(arguments.rewrites);
  require_writable(arguments.rewrites);
  return file;
}

OptimizeJob::OptimizeJob(const Arguments& arguments, const std::vector<Input>& inputs)
    : options(options_from(arguments)) {
  apply_configuration(arguments, inputs, options);
  validate(options, inputs);
  options.workloads = workloads_for(arguments, inputs, options.settings.goal);
  earlier = earlier_rewrites(arguments, unread);
  for (const std::string& line : unread) warn(line);
  if (options.shard.count > 1 && arguments.rewrites.empty())
    warn("--shard without --rewrites leaves no file for a merging job");
}

OptimizeResult OptimizeJob::run(const std::vector<Input>& inputs, const Kernels& kernels) const {
  OptimizeResult result = [&] {
    Terminal terminal(options.time.count());
    return optimize(inputs, options, earlier, kernels,
                    [&](const ProgressNote& note) { return terminal.observe(note); });
  }();
  std::vector<std::string>& warnings = result.report.warnings;
  for (const std::string& line : warnings) warn(line);
  warnings.insert(warnings.begin(), unread.begin(), unread.end());
  return result;
}

ExitCode run_optimize(const Arguments& given) {
  Arguments arguments = without_foreign_objects(given);
  // The output of several inputs is a folder, however many are left.
  if (given.objects.size() > 1 && !given.output.empty()) arguments.output /= "";
  const std::vector<Input> inputs = read_inputs(arguments.objects);
  const std::vector<std::filesystem::path> outputs = output_paths(inputs, arguments.output);
  check_outputs(arguments, outputs);
  const OptimizeJob job(arguments, inputs);
  OptimizeResult result = job.run(inputs, open_kernels_for_results(arguments.kernels, job.options));

  ResultFiles files(arguments.rewrites, [&](RewriteFile& file) { result.changes.apply_to(file); });
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    files.add(outputs[i], result.objects[i]);
    result.report.objects[i].output = outputs[i].string();
  }
  files.commit();
  publish(arguments, to_json(result.report), to_table(result.report));
  return kDone;
}

}  // namespace bpftrim
