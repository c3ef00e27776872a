#include <fmt/format.h>

#include <algorithm>

#include "cli/common.h"
#include "cli/compare_command.h"
#include "cli/fusion_job.h"
#include "cli/report_json.h"
#include "cli/tables.h"
#include "pipeline/replay.h"
#include "pipeline/replay_plan.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "support/output_files.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// One result for each object and each fusion of a plan.
struct ReplayResults {
  std::vector<Replayed> objects;
  std::vector<ReplayedFusion> fusions;
};

ReplayResults replay_all(const Arguments& arguments, const ReplayPlan& plan, const RewriteFile& file) {
  if (const auto problem = undeclared_fusion(arguments, file)) throw UnprovedStep(*problem);
  for (const std::string& line : plan.warnings) warn(line);
  ReplayResults results{replay(plan.objects, file, thread_count(arguments))};
  for (const FusionTask& task : plan.fusions) {
    const ReplayReport::Derived& fused =
        results.fusions.emplace_back(replay_fusion(task, file, thread_count(arguments))).report;
    if (!fused.changed_inputs.empty()) {
      warn(fmt::format("{}: is fused anew, since {} changed after {} was written. It is proved, but {}; run fuse again",
                       task.output.string(), fmt::join(fused.changed_inputs, ", "), file.name,
                       task.record->programs ? "no kernel has loaded it" : "without any frequencies"));
    } else if (!fused.stale_groups.empty()) {
      warn(fmt::format("{}: is fused but not as recorded, so no kernel has loaded this code: {}; run fuse again",
                       task.output.string(), fmt::join(fused.stale_groups, ", ")));
    }
  }
  return results;
}

ReplayReport report_on(std::string command, const ReplayPlan& plan, const ReplayResults& results) {
  ReplayReport report{std::move(command)};
  std::vector<Settings> settings;
  for (std::size_t i = 0; i < plan.objects.size(); ++i) {
    const Replayed& result = results.objects[i];
    report.objects.push_back({plan.objects[i].path.string(), plan.outputs[i].string(), plan.objects[i].slots(),
                              result.slots, result.steps, result.stale_groups});
    settings.insert(settings.end(), result.settings.begin(), result.settings.end());
  }
  for (const ReplayedFusion& fusion : results.fusions)
    settings.insert(settings.end(), fusion.settings.begin(), fusion.settings.end());
  const auto has_programs = [](const FusionTask& task) { return task.record->programs.has_value(); };
  if (!plan.objects.empty() || std::ranges::any_of(plan.fusions, has_programs))
    report.assumptions = assumptions_of(settings);
  for (const ReplayedFusion& fusion : results.fusions) {
    report.fusions.push_back(fusion.report);
    for (const std::string& sentence : fusion.assumptions) {
      if (std::ranges::count(report.assumptions, sentence) == 0) report.assumptions.push_back(sentence);
    }
  }
  return report;
}

/// The result of a fusion may replace an input only if that is its one input.
void check_fusion_output(const Arguments& arguments, const FusionTask& task, const fs::path& output) {
  Arguments all = arguments;
  const fs::path& first = task.inputs.size() == 1 ? task.inputs.front() : output;
  if (task.inputs.size() == 1) std::erase(all.objects, first);
  all.objects.insert(all.objects.begin(), first);
  check_outputs(all, {output});
}

/// `check_outputs` wants the inputs that have results first.
void check_object_outputs(const Arguments& arguments, const ReplayPlan& plan) {
  Arguments all = arguments;
  std::ranges::stable_partition(
      all.objects, [&](const fs::path& path) { return std::ranges::count(plan.objects, path, &Input::path) > 0; });
  check_outputs(all, plan.outputs);
}

void write_results(const ReplayPlan& plan, const ReplayResults& results) {
  OutputFiles files;
  for (std::size_t i = 0; i < plan.objects.size(); ++i) files.add(plan.outputs[i], results.objects[i].bytes);
  for (const ReplayedFusion& fusion : results.fusions) {
    for (std::size_t part = 0; part < fusion.files.size(); ++part)
      files.add(fusion.report.outputs[part], fusion.files[part]);
  }
  files.commit();
}

/// Where an object departs from the one that was expected.
std::string first_difference(const Object& expected, const Object& found) {
  for (const Function& function : expected.functions()) {
    const auto other = std::ranges::find(found.functions(), function.name, &Function::name);
    if (other == found.functions().end()) return fmt::format("it lacks the function {}", function.name);
    if (other->fingerprint != function.fingerprint) return fmt::format("its function {} differs", function.name);
  }
  return "it differs outside the code of those functions";
}

std::optional<std::string> difference_of(const FusionTask& task, const ReplayedFusion& expected) {
  const ReplayReport::Derived& fused = expected.report;
  std::error_code ignored;
  if (fused.outputs.size() > 1 && fs::exists(task.output, ignored))
    return fmt::format("{} lies beside the parts that its fusion is cut into", task.output.string());
  for (std::size_t i = 0; i < fused.outputs.size(); ++i) {
    const std::string& path = fused.outputs[i];
    const Bytes found = read_file(path, input_limit::kObjectFile);
    if (found == expected.files[i]) continue;
    std::string cause = "it has other instructions";
    if (!fused.changed_inputs.empty()) {
      cause = fmt::format("{} changed after the fusion was recorded", fmt::join(fused.changed_inputs, ", "));
    } else if (task.record->programs) {
      cause = first_difference(Object::parse(expected.files[i], path), Object::parse(found, path));
    }
    return fmt::format("{} is not what the fusion makes of {}: {}", path, fmt::join(fused.inputs, ", "), cause);
  }
  return std::nullopt;
}

/// Why the files are not the results, if they are not.
std::optional<std::string> difference_of(const ReplayPlan& plan, const ReplayResults& results,
                                         const std::vector<Input>& news) {
  for (std::size_t i = 0; i < news.size(); ++i) {
    if (results.objects[i].bytes == news[i].object.bytes()) continue;
    const std::string path = plan.outputs[i].string();
    return fmt::format("{} is not what the steps make of {}: {}", path, plan.objects[i].path.string(),
                       first_difference(Object::parse(results.objects[i].bytes, path), news[i].object));
  }
  for (std::size_t i = 0; i < plan.fusions.size(); ++i) {
    if (auto difference = difference_of(plan.fusions[i], results.fusions[i])) return difference;
  }
  return std::nullopt;
}

}  // namespace

ExitCode run_apply(const Arguments& arguments) {
  const RewriteFile file = RewriteFile::read(arguments.rewrites);
  const ReplayPlan plan = plan_replay(arguments.objects, arguments.output, file);
  check_object_outputs(arguments, plan);
  const ReplayResults results = replay_all(arguments, plan, file);
  for (std::size_t i = 0; i < plan.fusions.size(); ++i) {
    for (const std::string& path : results.fusions[i].report.outputs)
      check_fusion_output(arguments, plan.fusions[i], path);
  }
  write_results(plan, results);
  for (std::size_t i = 0; i < plan.objects.size(); ++i) {
    const Replayed& result = results.objects[i];
    if (result.stale_groups.empty()) continue;
    warn(fmt::format("{}: left as compiled, since {} has no steps for this code: {}", plan.objects[i].path.string(),
                     arguments.rewrites.string(), fmt::join(result.stale_groups, ", ")));
  }
  for (std::size_t i = 0; i < plan.fusions.size(); ++i) {
    const ReplayedFusion& result = results.fusions[i];
    const std::vector<fs::path> paths(result.report.outputs.begin(), result.report.outputs.end());
    if (!plan.fusions[i].record->programs)
      clear_earlier_result({.objects = arguments.objects, .output = plan.fusions[i].output}, paths);
  }
  const ReplayReport report = report_on("apply", plan, results);
  publish(arguments, to_json(report), to_table(report));
  return kDone;
}

ExitCode run_verify(const Arguments& arguments) {
  const std::vector<fs::path> originals(arguments.objects.begin(), arguments.objects.end() - 1);
  const fs::path& result = arguments.objects.back();
  const bool has_steps = !arguments.rewrites.empty();
  if (!has_steps && !arguments.declared_in.empty()) throw InputError("--declared-in is for the fusions of --rewrites");
  const RewriteFile file = has_steps ? RewriteFile::read(arguments.rewrites) : RewriteFile{};
  if (is_filter_file(originals.front()) && !file.has_filters() && arguments.declared_in.empty())
    return run_verify_seccomp(arguments);

  const ReplayPlan plan = plan_replay(originals, result, file);
  Arguments all = arguments;
  all.objects.insert(all.objects.end(), plan.outputs.begin(), plan.outputs.end());
  check_outputs(all, {});
  const std::vector<Input> news = read_inputs(plan.outputs);
  if (!has_steps) return run_comparison(arguments, plan.objects, news);

  ReplayReport report{"verify"};
  try {
    const ReplayResults results = replay_all(arguments, plan, file);
    report = report_on("verify", plan, results);
    if (const auto difference = difference_of(plan, results, news)) {
      report.verdict = Outcome::Differs;
      report.reason = *difference;
    }
  } catch (const UnprovedStep& error) {
    report.verdict = Outcome::Differs;
    report.reason = error.what();
  }
  for (const ReplayReport::Derived& fused : report.fusions)
    check_outputs(with_objects(arguments, {fused.outputs.begin(), fused.outputs.end()}), {});
  publish(arguments, to_json(report), to_table(report));
  return report.verdict == Outcome::Proved ? kDone : kDiffers;
}

}  // namespace bpftrim
