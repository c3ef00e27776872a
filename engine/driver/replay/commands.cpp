#include "driver/replay/commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/fuse/fusion_job.h"
#include "driver/replay/derivation.h"
#include "driver/replay/replay.h"
#include "driver/specialize/specialization_job.h"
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

void require_declared(const fs::path& declared_in, const RewriteFile& file) {
  if (declared_in.empty()) return;
  const Config config = declared_in == "none" ? Config{} : read_config(declared_in);
  if (const auto problem = undeclared_fusion(config, file)) throw UnprovedStep(*problem);
  if (const auto problem = undeclared_specialization(config, file)) throw UnprovedStep(*problem);
}

void warn_if_outdated(const Derivation& task, const ReplayReport::Derived& result, const RewriteFile& file,
                      const Frontend& frontend) {
  const bool is_fusion = task.fusion != nullptr;
  if (!result.lapse.empty()) {
    const bool has_constants = !is_fusion && !task.specialization->specialization.constants.empty();
    frontend.warn(fmt::format("{}: left as compiled{}, since {}; run {} again", task.output.string(),
                              has_constants ? ", with its constants not set" : "", result.lapse,
                              is_fusion ? "fuse" : "specialize"));
  } else if (!result.changed_inputs.empty()) {
    frontend.warn(
        fmt::format("{}: is fused anew, since {} changed after {} was written. It is proved, but {}; run fuse again",
                    task.output.string(), fmt::join(result.changed_inputs, ", "), file.name,
                    task.is_of_filters() ? "without any frequencies" : "no kernel has loaded it"));
  } else if (!result.stale_groups.empty()) {
    frontend.warn(fmt::format("{}: is {} but not as recorded, so no kernel has loaded this code: {}; run {} again",
                              task.output.string(), is_fusion ? "fused" : "specialized",
                              fmt::join(result.stale_groups, ", "), is_fusion ? "fuse" : "specialize"));
  }
}

void warn_of_refused(const fs::path& output, const std::vector<RefusedGroup>& groups, std::string_view command,
                     const Frontend& frontend) {
  for (const auto& [name, reason] : groups) {
    frontend.warn(fmt::format("{}; an older bpftrim recorded it, so the steps of {} are left out of {}; run {} again",
                              reason, name, output.string(), command));
  }
}

/// For a result that differs, since it may have been made with the steps that are left out now.
std::string refusal_note(const std::vector<RefusedGroup>& groups) {
  return groups.empty() ? "" : fmt::format("; {}", groups.front().reason);
}

ReplayResults replay_all(const ReplayRequest& request, const ReplayPlan& plan, const RewriteFile& file,
                         const Frontend& frontend) {
  require_declared(request.declared_in, file);
  std::ranges::for_each(plan.warnings, frontend.warn);
  ReplayResults results{replay(plan.objects, file, request.threads)};
  for (std::size_t i = 0; i < plan.objects.size(); ++i)
    warn_of_refused(plan.outputs[i], results.objects[i].refused_groups, "optimize", frontend);
  for (const Derivation& task : plan.derivations) {
    const auto make = task.fusion != nullptr ? replay_fusion : replay_specialization;
    warn_if_outdated(task, results.derivations.emplace_back(make(task, file, request.threads)).report, file, frontend);
    warn_of_refused(task.output, results.derivations.back().report.refused_groups,
                    task.fusion != nullptr ? "fuse" : "specialize", frontend);
  }
  return results;
}

ReplayReport report_on(std::string command, const ReplayPlan& plan, const ReplayResults& results) {
  ReplayReport report{std::move(command)};
  std::vector<Premises> premises;
  for (std::size_t i = 0; i < plan.objects.size(); ++i) {
    const Replayed& result = results.objects[i];
    report.objects.push_back({plan.objects[i].path.string(), plan.outputs[i].string(), plan.objects[i].slots(),
                              result.slots, result.steps, result.stale_groups, result.refused_groups});
    premises.insert(premises.end(), result.premises.begin(), result.premises.end());
  }
  for (const ReplayedDerivation& result : results.derivations)
    premises.insert(premises.end(), result.premises.begin(), result.premises.end());
  if (!plan.objects.empty() || !std::ranges::all_of(plan.derivations, &Derivation::is_of_filters))
    report.assumptions = assumptions_of(premises);
  for (std::size_t i = 0; i < plan.derivations.size(); ++i) {
    const ReplayedDerivation& result = results.derivations[i];
    (plan.derivations[i].fusion != nullptr ? report.fusions : report.specializations).push_back(result.report);
    for (const std::string& sentence : result.assumptions) {
      if (std::ranges::count(report.assumptions, sentence) == 0) report.assumptions.push_back(sentence);
    }
  }
  return report;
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

FileUses files_of(const ReplayRequest& request) {
  return {{request.rewrites, "the rewrite file"},
          {request.declared_in == "none" ? "" : request.declared_in, "the configuration"}};
}

/// To `verify`, the results are inputs too.
void check_files(const ReplayRequest& request, const Frontend& frontend, FilePaths results) {
  results.insert(results.end(), request.inputs.begin(), request.inputs.end());
  results.push_back(request.output);
  frontend.check_files(results, {}, files_of(request));
}

ReplayReport verify_steps(const ReplayRequest& request, const ReplayPlan& plan, const RewriteFile& file,
                          const std::vector<Input>& news, const Frontend& frontend) {
  ReplayReport report{"verify"};
  try {
    const ReplayResults results = replay_all(request, plan, file, frontend);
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
      check_files(request, frontend, {derived.outputs.begin(), derived.outputs.end()});
  }
  return report;
}

/// Tables and guards would pass for differences, although they are what the proof of a specialization is about.
std::vector<ObjectVerdict> compare_unless_specialized(const std::vector<Input>& olds, const std::vector<Input>& news,
                                                      const ComparisonOptions& options) {
  std::vector<ObjectVerdict> verdicts(olds.size());
  std::vector<std::pair<Object, Object>> pairs;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < olds.size(); ++i) {
    if (tables_of(olds[i].object) == tables_of(news[i].object)) {
      pairs.emplace_back(olds[i].object, news[i].object);
      places.push_back(i);
      continue;
    }
    verdicts[i] = {Outcome::Undecided,
                   "a specialized object is proved only against its original, and with the rewrite file that "
                   "specialize wrote; give that as --rewrites"};
  }
  std::vector<ObjectVerdict> compared = compare_objects(pairs, options);
  for (std::size_t i = 0; i < places.size(); ++i) verdicts[places[i]] = std::move(compared[i]);
  return verdicts;
}

ComparisonReport compare_inputs(const VerifyRequest& request, const std::vector<Input>& olds,
                                const std::vector<Input>& news) {
  Rules rules;
  for (const std::string& rule : request.allow) allow(rules, rule);
  const ComparisonOptions options{request.seconds, request.files.threads, rules.atomic_add};
  ReplayReport report{.command = "verify", .assumptions = comparison_assumptions(options)};
  for (std::size_t i = 0; i < olds.size(); ++i)
    report.objects.push_back({olds[i].path.string(), news[i].path.string(), olds[i].slots(), news[i].slots()});
  std::vector<ObjectVerdict> verdicts = compare_unless_specialized(olds, news, options);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const Outcome outcome = verdicts[i].verdict;
    if (outcome == Outcome::Proved || outcome == report.verdict || report.verdict == Outcome::Differs) continue;
    report.verdict = outcome;
    report.reason = fmt::format("{}: {}", report.objects[i].output, verdicts[i].reason);
  }
  return {std::move(report), std::move(verdicts)};
}

/// The files that hold the result named `whole`: that file, or else its numbered parts.
std::vector<fs::path> result_files(const fs::path& whole, const FilePaths& inputs) {
  std::error_code ignored;
  std::vector<fs::path> parts;
  while (!fs::exists(whole, ignored) && fs::exists(part_path(whole, parts.size()), ignored) &&
         !is_among(part_path(whole, parts.size()), inputs)) {
    parts.push_back(part_path(whole, parts.size()));
  }
  return parts.empty() ? std::vector{whole} : parts;
}

SeccompVerifyReport verify_filters(const VerifyRequest& request, const Frontend& frontend) {
  const FilePaths& inputs = request.files.inputs;
  const FilePaths outputs = result_files(request.files.output, inputs);
  check_files(request.files, frontend, outputs);
  // The result may be a profile too, and is then compiled for the same container.
  FilePaths all = inputs;
  all.insert(all.end(), outputs.begin(), outputs.end());
  const CompiledPolicies compiled = compile_policies(read_policies(all), request.arch, request.target);
  std::ranges::for_each(compiled.warnings, frontend.warn);
  const auto middle = compiled.filters.begin() + std::ssize(inputs);
  const std::vector<NamedFilter> results(middle, compiled.filters.end());
  SeccompVerifyReport report{.verification = verify_seccomp({compiled.filters.begin(), middle}, code_of(results)),
                             .inputs = {inputs.begin(), inputs.end()},
                             .outputs = {outputs.begin(), outputs.end()},
                             .assumptions = compiled.assumptions};
  const FilterVerdict::Kind kind = report.verification.verdict.kind;
  if (kind != FilterVerdict::Kind::Undecided)
    report.verdict = kind == FilterVerdict::Kind::Proved ? Outcome::Proved : Outcome::Differs;
  return report;
}

}  // namespace

ReplayReport apply_rewrites(const ReplayRequest& request, const Frontend& frontend) {
  const FileUses others = files_of(request);
  const RewriteFile file = RewriteFile::read(request.rewrites);
  const ReplayPlan plan = plan_replay(request.inputs, request.output, file);
  frontend.check_files(request.inputs, result_paths(plan.objects, plan.outputs), others);
  const ReplayResults results = replay_all(request, plan, file, frontend);
  for (std::size_t i = 0; i < plan.derivations.size(); ++i) {
    // The result of a derivation may replace an input only if that is its one input.
    const FilePaths& inputs = plan.derivations[i].inputs;
    for (const std::string& path : results.derivations[i].report.outputs)
      frontend.check_files(request.inputs, {{path, inputs.size() == 1 ? inputs.front() : ""}}, others);
  }
  write_results(plan, results);
  for (std::size_t i = 0; i < plan.objects.size(); ++i) {
    const Replayed& result = results.objects[i];
    if (result.stale_groups.empty()) continue;
    frontend.warn(fmt::format("{}: left as compiled, since {} has no steps for this code: {}",
                              plan.objects[i].path.string(), request.rewrites.string(),
                              fmt::join(result.stale_groups, ", ")));
  }
  for (std::size_t i = 0; i < plan.derivations.size(); ++i) {
    const ReplayedDerivation& result = results.derivations[i];
    const std::vector<fs::path> paths(result.report.outputs.begin(), result.report.outputs.end());
    if (plan.derivations[i].is_of_filters())
      clear_earlier_filters(request.inputs, plan.derivations[i].output, paths, frontend);
  }
  return report_on("apply", plan, results);
}

VerifyResult verify_files(const VerifyRequest& request, const Frontend& frontend) {
  const ReplayRequest& files = request.files;
  const bool has_steps = !files.rewrites.empty();
  if (!has_steps && !files.declared_in.empty())
    throw InputError("--declared-in is for the fusions and specializations of --rewrites");
  const RewriteFile file = has_steps ? RewriteFile::read(files.rewrites) : RewriteFile{};
  if (is_policy_file(files.inputs.front()) && !file.has_filters() && files.declared_in.empty()) {
    const SeccompVerifyReport report = verify_filters(request, frontend);
    return {report.verdict, report};
  }
  if (!request.arch.empty() || request.target != ProfileTarget())
    throw InputError("--arch, --runtime, --caps and --linux are for seccomp profiles without --rewrites");

  const ReplayPlan plan = plan_replay(files.inputs, files.output, file);
  check_files(files, frontend, plan.outputs);
  require_results(plan, has_steps);
  const std::vector<Input> news = read_inputs(plan.outputs);
  if (has_steps) {
    const ReplayReport report = verify_steps(files, plan, file, news, frontend);
    return {report.verdict, report};
  }
  std::ranges::for_each(plan.warnings, frontend.warn);
  const ComparisonReport report = compare_inputs(request, plan.objects, news);
  return {report.summary.verdict, report};
}

}  // namespace bpftrim
