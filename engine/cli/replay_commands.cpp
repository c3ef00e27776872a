#include <fmt/format.h>

#include <algorithm>

#include "cli/common.h"
#include "cli/compare_command.h"
#include "cli/declarations.h"
#include "cli/fusion_job.h"
#include "cli/report_json.h"
#include "cli/tables.h"
#include "driver/replay/replay.h"
#include "driver/replay/replay_plan.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "support/output_files.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// One result for each object and each derivation of a plan.
struct ReplayResults {
  std::vector<Replayed> objects;
  std::vector<ReplayedDerivation> derivations;
};

void require_declared(const Arguments& arguments, const RewriteFile& file) {
  if (arguments.declared_in.empty()) return;
  const Config config = arguments.declared_in == "none" ? Config{} : read_config(arguments.declared_in);
  if (const auto problem = undeclared_fusion(config, file)) throw UnprovedStep(*problem);
  if (const auto problem = undeclared_specialization(config, file)) throw UnprovedStep(*problem);
}

void warn_if_outdated(const Derivation& task, const ReplayReport::Derived& result, const RewriteFile& file) {
  const bool is_fusion = task.fusion != nullptr;
  if (!result.lapse.empty()) {
    const bool has_constants = !is_fusion && !task.specialization->specialization.constants.empty();
    warn(fmt::format("{}: left as compiled{}, since {}; run {} again", task.output.string(),
                     has_constants ? ", with its constants not set" : "", result.lapse,
                     is_fusion ? "fuse" : "specialize"));
  } else if (!result.changed_inputs.empty()) {
    warn(fmt::format("{}: is fused anew, since {} changed after {} was written. It is proved, but {}; run fuse again",
                     task.output.string(), fmt::join(result.changed_inputs, ", "), file.name,
                     task.is_of_filters() ? "without any frequencies" : "no kernel has loaded it"));
  } else if (!result.stale_groups.empty()) {
    warn(fmt::format("{}: is {} but not as recorded, so no kernel has loaded this code: {}; run {} again",
                     task.output.string(), is_fusion ? "fused" : "specialized", fmt::join(result.stale_groups, ", "),
                     is_fusion ? "fuse" : "specialize"));
  }
}

void warn_of_refused(const fs::path& output, const std::vector<RefusedGroup>& groups, std::string_view command) {
  for (const auto& [name, reason] : groups) {
    warn(fmt::format("{}; an older bpftrim recorded it, so the steps of {} are left out of {}; run {} again", reason,
                     name, output.string(), command));
  }
}

/// For a result that differs, since it may have been made with the steps that are left out now.
std::string refusal_note(const std::vector<RefusedGroup>& groups) {
  return groups.empty() ? "" : fmt::format("; {}", groups.front().reason);
}

ReplayResults replay_all(const Arguments& arguments, const ReplayPlan& plan, const RewriteFile& file) {
  require_declared(arguments, file);
  for (const std::string& line : plan.warnings) warn(line);
  ReplayResults results{replay(plan.objects, file, thread_count(arguments))};
  for (std::size_t i = 0; i < plan.objects.size(); ++i)
    warn_of_refused(plan.outputs[i], results.objects[i].refused_groups, "optimize");
  for (const Derivation& task : plan.derivations) {
    const auto make = task.fusion != nullptr ? replay_fusion : replay_specialization;
    warn_if_outdated(task, results.derivations.emplace_back(make(task, file, thread_count(arguments))).report, file);
    warn_of_refused(task.output, results.derivations.back().report.refused_groups,
                    task.fusion != nullptr ? "fuse" : "specialize");
  }
  return results;
}

ReplayReport report_on(std::string command, const ReplayPlan& plan, const ReplayResults& results) {
  ReplayReport report{std::move(command)};
  std::vector<Settings> settings;
  for (std::size_t i = 0; i < plan.objects.size(); ++i) {
    const Replayed& result = results.objects[i];
    report.objects.push_back({plan.objects[i].path.string(), plan.outputs[i].string(), plan.objects[i].slots(),
                              result.slots, result.steps, result.stale_groups, result.refused_groups});
    settings.insert(settings.end(), result.settings.begin(), result.settings.end());
  }
  for (const ReplayedDerivation& result : results.derivations)
    settings.insert(settings.end(), result.settings.begin(), result.settings.end());
  if (!plan.objects.empty() || !std::ranges::all_of(plan.derivations, &Derivation::is_of_filters))
    report.assumptions = assumptions_of(settings);
  for (std::size_t i = 0; i < plan.derivations.size(); ++i) {
    const ReplayedDerivation& result = results.derivations[i];
    (plan.derivations[i].fusion != nullptr ? report.fusions : report.specializations).push_back(result.report);
    for (const std::string& sentence : result.assumptions) {
      if (std::ranges::count(report.assumptions, sentence) == 0) report.assumptions.push_back(sentence);
    }
  }
  return report;
}

/// The result of a derivation may replace an input only if that is its one input.
void check_derived_output(const Arguments& arguments, const Derivation& task, const fs::path& output) {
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
  for (const ReplayedDerivation& result : results.derivations) {
    for (std::size_t part = 0; part < result.files.size(); ++part)
      files.add(result.report.outputs[part], result.files[part]);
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

std::optional<std::string> difference_of(const Derivation& task, const ReplayedDerivation& expected) {
  const ReplayReport::Derived& derived = expected.report;
  std::error_code ignored;
  if (derived.outputs.size() > 1 && fs::exists(task.output, ignored))
    return fmt::format("{} lies beside the parts that its fusion is cut into", task.output.string());
  for (std::size_t i = 0; i < derived.outputs.size(); ++i) {
    const std::string& path = derived.outputs[i];
    if (!fs::exists(path, ignored)) {
      throw InputError(fmt::format("{}: cannot be read: there is no such file, and the {} {} of {} is expected there",
                                   path, task.kind(), task.name(), fmt::join(derived.inputs, ", ")));
    }
    const Bytes found = read_file(path, input_limit::kObjectFile);
    if (found == expected.files[i]) continue;
    std::string cause = "it has other instructions";
    if (!derived.lapse.empty()) {
      cause = derived.lapse;
    } else if (!derived.changed_inputs.empty()) {
      cause = fmt::format("{} changed after the fusion was recorded", fmt::join(derived.changed_inputs, ", "));
    } else if (!task.is_of_filters()) {
      cause = first_difference(Object::parse(expected.files[i], path), Object::parse(found, path));
    }
    return fmt::format("{} is not what the {} makes of {}: {}", path, task.kind(), fmt::join(derived.inputs, ", "),
                       cause + refusal_note(derived.refused_groups));
  }
  return std::nullopt;
}

/// A folder is searched for the names of the inputs, which fused and specialized objects do not have.
void require_results(const ReplayPlan& plan, bool has_steps) {
  for (std::size_t i = 0; i < plan.objects.size(); ++i) {
    std::error_code ignored;
    const fs::path& output = plan.outputs[i];
    if (output.filename() != plan.objects[i].path.filename() || fs::exists(output, ignored)) continue;
    throw InputError(fmt::format(
        "{}: cannot be read: No such file or directory; the result of {} is expected there{}", output.string(),
        plan.objects[i].path.string(),
        has_steps ? "" : ", and a fused or specialized object of another name is found only with --rewrites"));
  }
}

/// Why the files are not the results, if they are not.
std::optional<std::string> difference_of(const ReplayPlan& plan, const ReplayResults& results,
                                         const std::vector<Input>& news) {
  for (std::size_t i = 0; i < news.size(); ++i) {
    if (results.objects[i].bytes == news[i].object.bytes()) continue;
    const std::string path = plan.outputs[i].string();
    return fmt::format("{} is not what the steps make of {}: {}", path, plan.objects[i].path.string(),
                       first_difference(Object::parse(results.objects[i].bytes, path), news[i].object) +
                           refusal_note(results.objects[i].refused_groups));
  }
  for (std::size_t i = 0; i < plan.derivations.size(); ++i) {
    if (auto difference = difference_of(plan.derivations[i], results.derivations[i])) return difference;
  }
  return std::nullopt;
}

}  // namespace

ExitCode run_apply(const Arguments& arguments) {
  const RewriteFile file = RewriteFile::read(arguments.rewrites);
  const ReplayPlan plan = plan_replay(arguments.objects, arguments.output, file);
  check_object_outputs(arguments, plan);
  const ReplayResults results = replay_all(arguments, plan, file);
  for (std::size_t i = 0; i < plan.derivations.size(); ++i) {
    for (const std::string& path : results.derivations[i].report.outputs)
      check_derived_output(arguments, plan.derivations[i], path);
  }
  write_results(plan, results);
  for (std::size_t i = 0; i < plan.objects.size(); ++i) {
    const Replayed& result = results.objects[i];
    if (result.stale_groups.empty()) continue;
    warn(fmt::format("{}: left as compiled, since {} has no steps for this code: {}", plan.objects[i].path.string(),
                     arguments.rewrites.string(), fmt::join(result.stale_groups, ", ")));
  }
  for (std::size_t i = 0; i < plan.derivations.size(); ++i) {
    const ReplayedDerivation& result = results.derivations[i];
    const std::vector<fs::path> paths(result.report.outputs.begin(), result.report.outputs.end());
    if (plan.derivations[i].is_of_filters())
      clear_earlier_result({.objects = arguments.objects, .output = plan.derivations[i].output}, paths);
  }
  const ReplayReport report = report_on("apply", plan, results);
  publish(arguments, to_json(report), to_table(report));
  return kDone;
}

ExitCode run_verify(const Arguments& arguments) {
  const std::vector<fs::path> originals(arguments.objects.begin(), arguments.objects.end() - 1);
  const fs::path& result = arguments.objects.back();
  const bool has_steps = !arguments.rewrites.empty();
  if (!has_steps && !arguments.declared_in.empty())
    throw InputError("--declared-in is for the fusions and specializations of --rewrites");
  const RewriteFile file = has_steps ? RewriteFile::read(arguments.rewrites) : RewriteFile{};
  if (is_filter_file(originals.front()) && !file.has_filters() && arguments.declared_in.empty())
    return run_verify_seccomp(arguments);

  const ReplayPlan plan = plan_replay(originals, result, file);
  Arguments all = arguments;
  all.objects.insert(all.objects.end(), plan.outputs.begin(), plan.outputs.end());
  check_outputs(all, {});
  require_results(plan, has_steps);
  const std::vector<Input> news = read_inputs(plan.outputs);
  if (!has_steps) {
    for (const std::string& line : plan.warnings) warn(line);
    return run_comparison(arguments, plan.objects, news);
  }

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
  for (const auto* kind : {&report.fusions, &report.specializations}) {
    for (const ReplayReport::Derived& derived : *kind)
      check_outputs(with_objects(arguments, {derived.outputs.begin(), derived.outputs.end()}), {});
  }
  publish(arguments, to_json(report), to_table(report));
  return report.verdict == Outcome::Proved ? kDone : kDiffers;
}

}  // namespace bpftrim
