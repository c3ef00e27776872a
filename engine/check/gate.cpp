#include "check/gate.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/budgets.h"
#include "check/scope.h"

namespace bpftrim {
namespace {

using Kind = Finding::Kind;

void append(Findings& findings, const Findings& more) { findings.insert(findings.end(), more.begin(), more.end()); }

/// The verifier's words for its limit on work read as if they were about size.
std::string explained(const std::string& reason) {
  if (!reason.starts_with("BPF program is too large")) return reason;
  return reason + " (this limits the verifier's work over all paths, not the size)";
}

class LoadJudge {
 public:
  LoadJudge(const Measurement& measurement, const Config& config) : measurement_(measurement), config_(config) {}

  Findings run() {
    for (const MeasuredObject& object : measurement_.objects) {
      for (const MeasuredProgram& program : object.programs) {
        for (const Load& load : program.figures.loads) judge(object, program, load);
      }
    }
    for (const ExpectedFailure& expected : config_.expected_failures) {
      append(findings_, unmatched_patterns(expected.scope, measurement_, config_));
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
  const ExpectedFailure* expectation(const MeasuredObject& object, const MeasuredProgram& program, const Load& load) {
    const KernelName& kernel = *std::ranges::find(measurement_.kernels, load.kernel, &KernelName::name);
    const ExpectedFailure* first = nullptr;
    for (const ExpectedFailure& expected : config_.expected_failures) {
      const Scope& scope = expected.scope;
      if (!covers(scope, object, program) || !covers(scope, kernel) || !covers_configuration(scope, load.configuration))
        continue;
      tried_.insert(&expected);
      if (!load.result.loaded) met_.insert(&expected);
      if (first == nullptr) first = &expected;
    }
    return first;
  }

  void judge(const MeasuredObject& object, const MeasuredProgram& program, const Load& load) {
    const ExpectedFailure* expected = expectation(object, program, load);
    if (load.result.loaded || load.repeats_default) return;
    const Load* before = program.base ? program.base->counterpart(load) : nullptr;
    Finding finding{.inherited = before != nullptr && !before->result.loaded,
                    .object = object.input,
                    .program = program.name,
                    .kernel = load.kernel,
                    .configuration = load.configuration};
    std::string remark;
    if (expected != nullptr) {
      finding.level = Level::Note;
      finding.kind = Kind::ExpectedFailure;
      finding.origin = expected->scope.origin;
      remark = expected->reason.empty() ? ", as expected" : fmt::format(", as expected ({})", expected->reason);
    } else if (finding.inherited) {
      finding.level = Level::Warning;
      remark = ", as the base is";
    } else if (program.base) {
      remark = before != nullptr ? ", which loads the base" : ", where the base was not loaded";
    }
    finding.message = fmt::format("refused on {}{}: {}", setting_text(load.kernel, load.configuration), remark,
                                  explained(load.result.reason));
    findings_.push_back(std::move(finding));
  }

  const Measurement& measurement_;
  const Config& config_;
  std::set<const ExpectedFailure*> tried_;
  std::set<const ExpectedFailure*> met_;
  Findings findings_;
};

Findings gaps_in_base(const Measurement& measurement) {
  Findings findings;
  const auto warn = [&](std::string message) {
    findings.push_back({.level = Level::Warning, .kind = Kind::NoBase, .message = std::move(message)});
  };
  const BaseComparison& base = *measurement.base;
  if (base.shared_objects == 0) warn(fmt::format("the base {} has none of these objects", base.path));
  for (const KernelName& kernel : measurement.kernels) {
    const auto before = std::ranges::find(base.kernels, kernel.name, &KernelName::name);
    if (before == base.kernels.end()) {
      warn(fmt::format("the base was not loaded on {}", kernel.name));
    } else if (before->release != kernel.release) {
      warn(fmt::format("{} is Linux {}, and was {} for the base", kernel.name, kernel.release, before->release));
    }
  }
  return findings;
}

}  // namespace

Findings judge(Measurement& measurement, const Config& config, bool base_is_waived) {
  Findings findings = LoadJudge(measurement, config).run();
  if (std::ranges::all_of(measurement.objects, [](const MeasuredObject& object) { return object.programs.empty(); }))
    findings.push_back({.kind = Kind::Unmatched, .message = "the objects hold no program"});
  if (measurement.base) append(findings, gaps_in_base(measurement));
  const Scope* last = nullptr;
  for (const Budget& budget : config.budgets) {
    // The limits of one entry share their patterns, which are reported once.
    const Scope& scope = budget.scope;
    if (last == nullptr ||
        std::tie(last->programs, last->except, last->kernels) != std::tie(scope.programs, scope.except, scope.kernels))
      append(findings, unmatched_patterns(scope, measurement, config));
    last = &scope;
    append(findings, apply_budget(budget, measurement, base_is_waived));
  }
  return findings;
}

}  // namespace bpftrim
