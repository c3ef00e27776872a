#include <fmt/core.h>

#include <algorithm>

#include "driver/check/judges.h"
#include "driver/check/measure/measurement.h"
#include "driver/check/measure/outcome.h"

namespace bpftrim {
namespace {

using Kind = Finding::Kind;

/// The kind of finding that a fault gives, and the words that its message starts with.
std::pair<Kind, std::string_view> fault_of(const LoadResult& verdict) {
  if (verdict.is_undecided) return {Kind::Unverified, "undecided"};
  switch (outcome_of(verdict)) {
    case LoadOutcome::Loaded: return {Kind::OverLimit, "over the verifier's limit"};
    case LoadOutcome::Unloadable: return {Kind::Unloadable, "does not load"};
    case LoadOutcome::Unverified: return {Kind::Unverified, "not verified"};
    case LoadOutcome::Refused: break;
  }
  return {Kind::Refused, "refused"};
}

/// How grave a fault is, and why.
struct Ruling {
  Level level = Level::Failure;
  bool inherited = false;
  /// It follows the name of the kernel in the message.
  std::string remark;
};

Ruling inherited_fault() { return {.level = Level::Warning, .inherited = true, .remark = ", as the base is"}; }

Ruling rule_on_load(const MeasuredProgram& program, const Load& load) {
  if (load.result.is_undecided) return {.level = Level::Undecided};
  if (outcome_of(load.result) == LoadOutcome::Unverified) return {.level = Level::Warning};
  if (!program.base) return {};
  const Load* before = program.base->counterpart(load);
  if (before == nullptr || outcome_of(before->result) == LoadOutcome::Unverified)
    return {.remark = ", where the base was not loaded"};
  if (is_sound(before->result) && spoils(before->mismatch, Metric::VerifiedInstructions))
    return {.remark = fmt::format(", where the base passed with another {}", name_of(before->mismatch))};
  if (is_sound(before->result)) return {.remark = load.result.loaded ? ", unlike the base" : ", which loads the base"};
  // A base that is only over the limit still loads on this kernel.
  if (before->result.loaded && !load.result.loaded) return {.remark = ", which loads the base"};
  Ruling ruling = inherited_fault();
  if (outcome_of(load.result) == LoadOutcome::Unloadable) ruling.remark = ", nor does the base";
  return ruling;
}

/// A refusal with unknown values is the base's if the base has that complaint anywhere. Concrete values answer for
/// themselves, unless the base has the complaint under values that have lost their name, or under none that it found.
bool base_had_refusal(const MeasuredProgram& program, const Load& load) {
  // A comment on the line may have changed.
  const auto is_alike = program.base->fingerprint == program.figures.fingerprint ? same_words : same_complaint;
  std::set<std::string> alike;
  for (const Load& before : program.base->switch_loads()) {
    if (before.kernel != load.kernel) continue;
    if (is_alike(before.result, load.result)) alike.insert(before.rodata);
    if (before.result.loaded && before.rodata == load.rodata && before.configuration == load.configuration &&
        load.rodata != kUnknownValues)
      return false;
  }
  return std::ranges::any_of(alike, [&](const std::string& values) {
    if (load.rodata == kUnknownValues || includes_values(load.rodata, values)) return true;
    if (values == kUnknownValues) return alike.size() == 1;
    return std::ranges::count(program.figures.switch_loads(), values, &Load::rodata) == 0;
  });
}

Ruling rule_on_rodata_load(const MeasuredProgram& program, const Load& load) {
  if (load.result.ran_out_of_time()) return {.level = Level::Undecided};
  if (load.result.loaded || is_inconclusive(load))
    return {.level = Level::Warning, .remark = ", so code behind its switches may be unverified"};
  if (!program.change) return {.level = Level::Warning, .remark = ", and no base tells whether that is new"};
  if (!program.base) return {};
  std::set<LoadOutcome> outcomes;
  for (const Load& before : program.base->loads) {
    if (before.kernel == load.kernel) outcomes.insert(outcome_of(before.result));
  }
  if (outcomes.contains(LoadOutcome::Loaded) && program.base->rodata_loads)
    return base_had_refusal(program, load) ? inherited_fault() : Ruling{.remark = ", unlike the base"};
  const bool never_loaded = outcomes.contains(LoadOutcome::Refused) && !outcomes.contains(LoadOutcome::Loaded);
  if (never_loaded || program.base->fingerprint == program.figures.fingerprint) return inherited_fault();
  return {.level = Level::Warning, .remark = ", and the base was not loaded that way"};
}

class LoadJudge {
 public:
  LoadJudge(const Measurement& measurement, const Config& config) : measurement_(measurement), config_(config) {}

  Findings run() {
    for (const MeasuredObject& object : measurement_.objects) {
      for (const MeasuredProgram& program : object.programs) {
        Reported reported;
        for (const Load& load : program.figures.loads) {
          const ExpectedFailure* expected = expectation(object, program, load);
          if (is_sound(load.result) || load.repeats_default) continue;
          findings_.push_back(finding_on(object, program, load, expected, rule_on_load(program, load)));
          reported.emplace_back(&load, findings_.back().level);
        }
        for (const KernelName& kernel : measurement_.kernels) judge_switches(object, program, kernel.name, reported);
      }
    }
    for (const ExpectedFailure& expected : config_.expected_failures) {
      std::ranges::move(unmatched_patterns(expected.scope, measurement_, config_), std::back_inserter(findings_));
      if (tried_.contains(&expected) && !met_.contains(&expected)) {
        findings_.push_back({.level = Level::Warning,
                             .kind = Kind::UnexpectedSuccess,
                             .message = "all that is expected to fail here loads, so the entry can go",
                             .origin = expected.scope.origin});
      }
    }
    return std::move(findings_);
  }

 private:
  /// The ordinary loads of a program that have a finding, each with its level.
  using Reported = std::vector<std::pair<const Load*, Level>>;

  static bool is_reported(const Load& load, Level level, const Reported& reported) {
    return std::ranges::any_of(reported, [&](const auto& entry) {
      const Load& other = *entry.first;
      return other.kernel == load.kernel && entry.second >= level &&
             (same_complaint(other.result, load.result) || (is_over_limit(other.result) && load.result.loaded));
    });
  }

  const ExpectedFailure* expectation(const MeasuredObject& object, const MeasuredProgram& program, const Load& load) {
    const KernelName& kernel = measurement_.kernel_of(load);
    const ExpectedFailure* first = nullptr;
    for (const ExpectedFailure& expected : config_.expected_failures) {
      const Scope& scope = expected.scope;
      const bool covers_load = covers_configuration(scope, load.configuration) ||
                               (!load.rodata.empty() && covers_configuration(scope, rodata_name(load.rodata)));
      if (!covers(scope, object, program) || !covers(scope, kernel) || !covers_load) continue;
      tried_.insert(&expected);
      if (!is_sound(load.result)) met_.insert(&expected);
      if (first == nullptr) first = &expected;
    }
    return first;
  }

  /// Reports the gravest fault behind a program's switches, unless a load configuration has shown it as gravely. Of
  /// two faults alike, the one with concrete values tells more.
  void judge_switches(const MeasuredObject& object, const MeasuredProgram& program, const std::string& kernel,
                      const Reported& reported) {
    std::optional<Finding> worst;
    std::tuple<Level, bool, bool> worst_rank;
    bool is_refused_unknown = false;
    for (const Load& load : program.figures.switch_loads()) {
      if (load.kernel != kernel) continue;
      const ExpectedFailure* expected = expectation(object, program, load);
      if (is_sound(load.result) || load.is_configured) continue;
      const bool is_concrete = load.rodata != kUnknownValues;
      is_refused_unknown = is_refused_unknown || !is_concrete;
      if (is_concrete && is_refused_unknown && is_inconclusive(load)) continue;
      Finding finding = finding_on(object, program, load, expected, rule_on_rodata_load(program, load));
      if (is_reported(load, finding.level, reported)) continue;
      const std::tuple rank(finding.level, !is_inconclusive(load), is_concrete);
      if (worst && rank <= worst_rank) continue;
      worst = std::move(finding);
      worst_rank = rank;
    }
    if (worst) findings_.push_back(std::move(*worst));
  }

  static Finding finding_on(const MeasuredObject& object, const MeasuredProgram& program, const Load& load,
                            const ExpectedFailure* expected, Ruling ruling) {
    const auto [kind, words] = fault_of(load.result);
    Finding finding{.level = ruling.level,
                    .kind = kind,
                    .inherited = ruling.inherited,
                    .object = object.input,
                    .program = program.name,
                    .kernel = load.kernel,
                    .configuration = load.configuration,
                    .rodata = load.rodata};
    if (expected != nullptr) {
      finding.level = Level::Note;
      finding.kind = Kind::ExpectedFailure;
      finding.origin = expected->scope.origin;
      ruling.remark = expected->reason.empty() ? ", as expected" : fmt::format(", as expected ({})", expected->reason);
    }
    finding.message = fmt::format("{} on {}{}: {}", words, setting_text(load.kernel, load.configuration, load.rodata),
                                  ruling.remark, why_unsound(load.result));
    if (kind == Kind::Refused || kind == Kind::Unloadable)
      finding.message += load.rodata.empty() ? program.dependents.remark() : "";
    if (finding.level == Level::Failure && load.rodata == kUnknownValues) {
      finding.message +=
          fmt::format(R"(; if no value that ships can cause this, give the values under "globals", or add an expected )"
                      R"(failure for the configuration "{}")",
                      rodata_name(load.rodata));
    }
    return finding;
  }

  const Measurement& measurement_;
  const Config& config_;
  std::set<const ExpectedFailure*> tried_;
  std::set<const ExpectedFailure*> met_;
  Findings findings_;
};

}  // namespace

Findings judge_loads(const Measurement& measurement, const Config& config) {
  return LoadJudge(measurement, config).run();
}

}  // namespace bpftrim
