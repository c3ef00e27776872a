#include "driver/check/budget_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "driver/check/judges.h"
#include "driver/check/load_progress.h"
#include "driver/check/measure/base.h"
#include "driver/check/measure/outcome.h"
#include "driver/check/measure/runs.h"
#include "driver/explain/explain.h"
#include "driver/kernel_choice.h"
#include "driver/selection.h"
#include "formats/config/config.h"
#include "support/text.h"

namespace bpftrim {
namespace {

using Kind = Finding::Kind;

void append(Findings& findings, const Findings& more) { findings.insert(findings.end(), more.begin(), more.end()); }

Findings gaps_in_base(const Measurement& measurement) {
  Findings findings;
  const auto warn = [&](std::string message) {
    findings.push_back({.level = Level::Warning, .kind = Kind::NoBase, .message = std::move(message)});
  };
  const BaseComparison& base = *measurement.base;
  if (base.shared_objects == 0) warn(fmt::format("the base {} has none of these objects", base.path));
  if (base.engine != measurement.engine)
    warn(fmt::format("bpftrim {} measured the base, so only sizes and verdicts are compared", base.engine));
  for (const MeasuredObject& object : measurement.objects) {
    if (!object.base_problem.empty())
      warn(fmt::format("{} is not compared with its base: {}", object.input, object.base_problem));
  }
  for (const KernelName& kernel : measurement.kernels) {
    const auto before = std::ranges::find(base.kernels, kernel.name, &KernelName::name);
    if (before == base.kernels.end()) {
      warn(fmt::format("the base was not loaded on {}", kernel.name));
    } else if (before->release != kernel.release) {
      warn(fmt::format("{} is Linux {}, and was {} for the base, so its figures are not compared", kernel.name,
                       kernel.release, before->release));
    }
  }
  return findings;
}

/// A range may match only the kernels of another machine than an object's.
Findings gaps_in_ranges(const Scope& scope, const Measurement& measurement) {
  const auto is_covered = [&](const KernelName& kernel) { return covers(scope, kernel); };
  if (scope.kernels.empty() || !std::ranges::all_of(scope.kernels, is_kernel_range) ||
      std::ranges::none_of(measurement.kernels, is_covered))
    return {};
  const auto is_in_range = [&](const Load& load) { return is_covered(measurement.kernel_of(load)); };
  Findings findings;
  for (const MeasuredObject& object : measurement.objects) {
    const auto is_missed = [&](const MeasuredProgram& program) {
      return covers(scope, object, program) && std::ranges::none_of(program.figures.loads, is_in_range);
    };
    if (std::ranges::any_of(object.programs, is_missed)) {
      findings.push_back({.level = Level::Warning,
                          .kind = Kind::NoKernel,
                          .message = fmt::format("not judged on {}, since this run has no such kernel for its machine",
                                                 fmt::join(scope.kernels, ", ")),
                          .origin = scope.origin,
                          .object = object.input});
    }
  }
  return findings;
}

/// Throws InputError for a pattern that matches nothing.
LoadPlan plan_of(const CheckRequest& request, const std::vector<Input>& inputs) {
  for (const std::string& pattern : request.programs) {
    const auto has_match = [&](const Input& input) {
      return std::ranges::any_of(input.programs(), [&](std::size_t index) {
        return matches_any(
            {pattern}, {input.path.string(), input.name, input.function(index).name, input.function(index).section});
      });
    };
    if (std::ranges::none_of(inputs, has_match))
      throw InputError(fmt::format(R"(--program: no program matches "{}")", pattern));
  }
  const auto selects = [&request](const ProgramName& program) {
    return request.programs.empty() || matches_any(request.programs, program);
  };
  return {.selects = selects, .counts_work = request.explains_all};
}

void set_aside_unselected(Measurement& measurement, const LoadPlan& plan) {
  for (MeasuredObject& object : measurement.objects) {
    for (MeasuredProgram& program : std::exchange(object.programs, {})) {
      const bool is_selected = plan.selects({object.input, object.name, program.name, program.section});
      (is_selected ? object.programs : object.unselected).push_back(std::move(program));
    }
  }
}

/// Whether the verifier's work is the trouble: it is over a limit or a budget, or has grown.
bool has_notable_work(const MeasuredProgram& program, const Load& load) {
  const auto is_broken = [&](const Judgement& judgement) {
    const auto& [budget, kernel, configuration, workload] = judgement.use;
    return !judgement.holds() && budget.metric == Metric::VerifiedInstructions && kernel == load.kernel &&
           configuration == load.configuration;
  };
  // To count an undecided program would take all that time again.
  if (load.result.is_undecided) return false;
  return exceeds_work_limit(load.result) || is_over_limit(load.result) || program.work_growth(load) > 0 ||
         std::ranges::any_of(program.judgements, is_broken);
}

void accept_growth(CheckReport& report) {
  for (Finding& finding : report.findings) {
    if (!finding.is_about_growth) continue;
    finding.level = Level::Note;
    finding.kind = Kind::AcceptedGrowth;
  }
  for (MeasuredObject& object : report.measurement.objects) {
    for (MeasuredProgram& program : object.programs) {
      for (Judgement& each : program.judgements) each.is_accepted = !each.holds() && each.use.budget.limit.needs_base();
    }
  }
}

}  // namespace

std::string_view name_of(Level level) {
  constexpr std::array<std::string_view, 4> kNames{"note", "warning", "undecided", "failure"};
  return kNames.at(static_cast<std::size_t>(level));
}

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array<std::string_view, 14> kNames{
      "refused",     "unloadable",     "unverified", "over-limit", "expected-failure", "unexpected-success",
      "over-budget", "unmatched",      "no-base",    "no-kernel",  "unmeasured",       "unjudged",
      "ambiguous",   "accepted-growth"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Level gravest(const Findings& findings) {
  return findings.empty() ? Level::Note : std::ranges::max_element(findings, {}, &Finding::level)->level;
}

std::string setting_text(const std::string& kernel, const std::string& configuration, const std::string& rodata) {
  const bool is_named = !configuration.empty() && configuration != kDefaultConfiguration;
  std::string text = is_named ? fmt::format("{} with {}", kernel, configuration) : kernel;
  if (!rodata.empty()) text += fmt::format(" {} {}", is_named ? "and" : "with", rodata_name(rodata));
  return text;
}

std::string to_text(const Finding& finding) {
  std::string text;
  if (!finding.object.empty()) text += finding.object + ": ";
  if (!finding.program.empty()) text += finding.program + ": ";
  text += finding.message;
  if (!finding.origin.empty()) text += fmt::format(" ({})", finding.origin);
  return printable(text);
}

Findings check_setups(const Config& config, const std::vector<Input>& inputs) {
  Findings findings;
  for (const auto& [problem, origin] : unmatched_in_setups(config, inputs))
    findings.push_back({.kind = Kind::Unmatched, .message = problem, .origin = origin});
  for (const auto& [problem, origin] : unmatched_in_workloads(config, inputs))
    findings.push_back({.kind = Kind::Unmatched, .message = problem, .origin = origin});
  return findings;
}

Findings judge(Measurement& measurement, const Config& config, bool base_is_waived) {
  Findings findings = judge_loads(measurement, config);
  if (std::ranges::all_of(measurement.objects, [](const MeasuredObject& object) { return object.programs.empty(); }))
    findings.push_back({.kind = Kind::Unmatched, .message = "the objects hold no program"});
  if (measurement.base) append(findings, gaps_in_base(measurement));
  for (const NamedSetup& named : config.setups) {
    if (named.kernels.empty()) continue;
    const Scope scope{.kernels = named.kernels, .origin = config.range_origins.at(named.name)};
    append(findings, unmatched_patterns(scope, measurement, config));
    append(findings, gaps_in_ranges(scope, measurement));
  }
  const Scope* last = nullptr;
  for (const Budget& budget : config.budgets) {
    // The limits of one entry share their patterns, which are reported once.
    const Scope& scope = budget.scope;
    if (last == nullptr || std::tie(last->programs, last->except, last->kernels) !=
                               std::tie(scope.programs, scope.except, scope.kernels)) {
      append(findings, unmatched_patterns(scope, measurement, config));
      append(findings, gaps_in_ranges(scope, measurement));
    }
    last = &scope;
    append(findings, apply_budget(budget, measurement, base_is_waived));
  }
  return findings;
}

Gaps gaps_of(const Measurement& measurement) {
  const auto is_unverified = [](const Load& load) { return outcome_of(load.result) == LoadOutcome::Unverified; };
  const auto is_refused = [](const Load& load) { return !load.result.loaded; };
  Gaps gaps;
  for (const MeasuredObject& object : measurement.objects) {
    for (const MeasuredProgram& program : object.programs) {
      if (!program.unjudged.empty()) ++gaps.unjudged;
      if (std::ranges::any_of(program.figures.loads, is_unverified)) ++gaps.unverified;
      if (std::ranges::any_of(program.figures.switch_loads(), is_refused)) ++gaps.rodata;
    }
  }
  return gaps;
}

CheckReport check_objects(const CheckRequest& request, const Frontend& frontend) {
  Config config = request.project.config;
  if (!request.checks_budgets) config.budgets.clear();
  if (request.explains_all) config.workloads.clear();
  std::ranges::copy(request.budgets, std::back_inserter(config.budgets));
  const FilePaths objects = frontend.bpf_objects(request.objects);
  const std::vector<Input> inputs = read_inputs(objects);
  // A saved report may be the base of the one that replaces it.
  frontend.check_files(objects, {},
                       request.project.beside({{request.base.extension() == ".o" ? request.base : "", "an input"}}));
  const LoadPlan plan = plan_of(request, inputs);
  const WorkloadRunner runner(config, inputs);
  const bool base_is_waived = request.base == "none";
  std::optional<Base> base;
  if (!request.base.empty() && !base_is_waived) base.emplace(request.base, inputs);
  if (base) std::ranges::for_each(base->notes(), frontend.warn);
  CheckReport report{.checks_budgets = request.checks_budgets,
                     .explains_all = request.explains_all,
                     .config = config.path,
                     .findings = check_setups(config, inputs),
                     .fusions = config.fusions,
                     .specializations = config.specializations};

  const Kernels kernels = open_kernels(
      request.project, frontend, machines_of(inputs), [&](const std::string& name, const std::string& problem) {
        report.findings.push_back({.level = Level::Undecided,
                                   .kind = Finding::Kind::NoKernel,
                                   .message = fmt::format("nothing was loaded on {}: {}", name, problem),
                                   .kernel = name});
      });
  const LoadProgress progress(inputs, kernels, frontend);
  report.measurement = measure(inputs, kernels, config.setups, plan);
  report.measurement.engine = request.engine;
  if (base) base->compare(report.measurement, kernels, config.setups, plan);
  runner.run(report.measurement, kernels, base ? &*base : nullptr);
  set_aside_unselected(report.measurement, plan);
  std::ranges::move(judge(report.measurement, config, base_is_waived), std::back_inserter(report.findings));
  if (request.accepts_growth) accept_growth(report);
  explain_loads(report.measurement, {inputs, base ? &*base : nullptr, kernels, config.setups},
                [&](const MeasuredProgram& program, const Load& load) {
                  return request.explains_all || (request.checks_budgets && has_notable_work(program, load));
                });
  if (!request.explains_all) keep_top_spots(report.measurement);
  return report;
}

}  // namespace bpftrim
