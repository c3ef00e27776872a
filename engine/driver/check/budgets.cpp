#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "driver/check/judges.h"
#include "driver/check/measure/outcome.h"
#include "driver/limits.h"

namespace bpftrim {
namespace {

using Kind = Finding::Kind;

/// Of a mean, and far below one call in a thousand runs.
constexpr double kRoundingError = 1e-6;
/// Equal programs measure this far apart, so a budget such as +0% does not warn of it.
constexpr double kNegligibleExcess = 0.01;

/// Rounded down. The allowance keeps 4.35% of 2000 from coming out as 86.99999.
std::int64_t percent_of(double percent, std::int64_t whole) {
  constexpr double kAllowance = 1e-6;
  constexpr double kLargest = 1e15;
  return static_cast<std::int64_t>(
      std::min(std::floor(percent * static_cast<double>(whole) / 100 + kAllowance), kLargest));
}

class BudgetJudge {
 public:
  BudgetJudge(const Budget& budget, Measurement& measurement) : budget_(budget), measurement_(measurement) {}

  Findings run(bool base_is_waived) && {
    question_share_of_size();
    const bool is_possible = can_judge(base_is_waived);
    // A budget on runs that names no programs is about those that have a workload.
    const bool follows_workloads = needs_workload(budget_.metric) && covers_a_workload() &&
                                   (budget_.scope.programs.empty() || !budget_.scope.workloads.empty());
    for (MeasuredObject& object : measurement_.objects) {
      for (MeasuredProgram& program : object.programs) {
        if (!covers_through_rename(budget_.scope, object, program)) continue;
        if (follows_workloads && !has_workload(program)) continue;
        about_ = {.input = object.input, .name = program.name};
        if (is_possible) judge(object, program);
        if (!is_possible || misses_a_kernel()) program.unjudged.push_back({budget_});
      }
    }
    return std::move(findings_);
  }

 private:
  /// Whether the run has what the budget needs at all.
  bool can_judge(bool base_is_waived) {
    const auto decline = [&](Level level, Kind kind, std::string_view lack) {
      add(level, kind, fmt::format("{} cannot be judged {}", title(), lack));
      return false;
    };
    const auto is_covered = [&](const KernelName& kernel) { return covers(budget_.scope, kernel); };
    // Patterns that match no kernel are reported along with those that match no program.
    if (!budget_.scope.kernels.empty() && std::ranges::none_of(measurement_.kernels, is_covered)) return false;
    if (needs_kernel(budget_.metric) && measurement_.kernels.empty())
      return decline(at_most(Level::Undecided), Kind::NoKernel, "without a kernel");
    if (needs_workload(budget_.metric) && !covers_a_workload())
      return decline(at_most(Level::Undecided), Kind::Unmeasured,
                     R"(without a workload for its programs; declare one under "workloads")");
    if (!budget_.limit.needs_base()) return true;
    if (base_is_waived) return decline(Level::Warning, Kind::NoBase, "without a base");
    if (!measurement_.base)
      return decline(at_most(Level::Undecided), Kind::NoBase,
                     "without a base; give --base, or --base none to go without");
    if (measurement_.base->shared_objects == 0)
      return decline(at_most(Level::Undecided), Kind::NoBase, "against a base that has none of the objects");
    if (has_other_engine()) return decline(Level::Warning, Kind::Unjudged, against(Mismatch::Engine));
    return true;
  }

  [[nodiscard]] bool has_other_engine() const {
    return measurement_.base->engine != measurement_.engine && spoils(Mismatch::Engine, budget_.metric);
  }

  static std::string against(Mismatch mismatch) {
    return fmt::format("against figures from another {}; give the base's objects", name_of(mismatch));
  }

  /// Returns whether the base's figure is of no use. That fails nothing, or the change that updates a kernel could
  /// never be merged. It is said once for each kernel.
  bool declines_mismatch(const MeasuredProgram& program, const Load* load) {
    const Load* before = load != nullptr && budget_.limit.needs_base() ? program.base->counterpart(*load) : nullptr;
    if (before == nullptr || !spoils(before->mismatch, budget_.metric)) return false;
    if (mismatched_.insert(load->kernel).second) {
      findings_.push_back(
          {.level = Level::Warning,
           .kind = Kind::Unjudged,
           .message = fmt::format("{} cannot be judged on {} {}", title(), load->kernel, against(before->mismatch)),
           .origin = budget_.scope.origin,
           .kernel = load->kernel});
    }
    return true;
  }

  void judge(const MeasuredObject& object, MeasuredProgram& program) {
    if (program.is_partial && (budget_.metric == Metric::Stack || budget_.metric == Metric::Maps)) {
      add(at_most(Level::Undecided), Kind::Unmeasured, title() + " cannot be judged on code that does not decode");
      program.unjudged.push_back({budget_});
    } else if (budget_.limit.needs_base() && !object.base_problem.empty()) {
      add(at_most(Level::Undecided), Kind::NoBase,
          fmt::format("{} cannot be judged, since the base cannot be read: {}", title(), object.base_problem));
      program.unjudged.push_back({budget_});
    } else if (budget_.limit.needs_base() && !program.base) {
      add(Level::Warning, Kind::NoBase, fmt::format("is new, so {} is not judged", title()));
      program.unjudged.push_back({budget_});
    } else if (budget_.metric == Metric::Coverage) {
      judge_coverage(program);
    } else if (needs_workload(budget_.metric)) {
      judge_runs(program);
    } else if (needs_kernel(budget_.metric) && program.figures.loads.empty()) {
      program.unjudged.push_back({budget_});  // The kernel for its machine did not start.
    } else if (!depends_on_load() || program.figures.loads.empty()) {
      judge_figure(program, nullptr);
    } else {
      for (const Load& load : program.figures.loads) {
        if (!is_wanted(load)) continue;
        // Why it did not load is a finding of its own, and the verifier's figures for it are those of half a run.
        if (needs_kernel(budget_.metric) && !load.result.loaded) {
          if (outcome_of(load.result) == LoadOutcome::Unverified && !load.result.is_undecided)
            report_unseen(program, load);
          program.unjudged.push_back(use_on(&load));
        } else {
          judge_figure(program, &load);
        }
      }
    }
  }

  /// Whether the budget names a kernel that this run leaves out, and differs from kernel to kernel.
  [[nodiscard]] bool misses_a_kernel() const {
    return depends_on_load() && std::ranges::any_of(budget_.scope.kernels, [&](const std::string& pattern) {
             return std::ranges::none_of(measurement_.kernels, [&](const KernelName& kernel) {
               return covers({.kernels = {pattern}}, kernel);
             });
           });
  }

  /// Since Linux 5.2 the limit on size is so high that a share of it is hardly ever meant.
  void question_share_of_size() {
    const int limit = KernelLimits().instructions;
    const auto has_low_limit = [&](const KernelName& kernel) {
      return covers(budget_.scope, kernel) && limits_of(kernel.release).instructions < limit;
    };
    if (!is_share() || budget_.metric != Metric::Instructions ||
        std::ranges::any_of(measurement_.kernels, has_low_limit))
      return;
    add(Level::Warning, Kind::Ambiguous,
        fmt::format("{} allows {} slots, that share of the kernel's limit; for growth over the base, write +{}",
                    title(), percent_of(budget_.limit.amount, limit), to_text(budget_.limit)));
  }

  [[nodiscard]] bool is_share() const { return budget_.limit.kind == Limit::Kind::Share; }
  [[nodiscard]] bool depends_on_load() const { return needs_kernel(budget_.metric) || is_share(); }
  [[nodiscard]] Level at_most(Level level) const { return budget_.only_warns ? Level::Warning : level; }
  [[nodiscard]] std::string title() const {
    return fmt::format("{}={}", name_of(budget_.metric), to_text(budget_.limit));
  }

  [[nodiscard]] BudgetUse use_on(const Load* load) const {
    return load == nullptr ? BudgetUse{budget_} : BudgetUse{budget_, load->kernel, load->configuration};
  }

  [[nodiscard]] bool is_wanted(const Load& load) const {
    if (!covers(budget_.scope, measurement_.kernel_of(load))) return false;
    if (!needs_kernel(budget_.metric)) return load.configuration == kDefaultConfiguration;
    const bool is_judged_already =
        load.repeats_default && covers_configuration(budget_.scope, std::string(kDefaultConfiguration));
    return covers_configuration(budget_.scope, load.configuration) && !is_judged_already;
  }

  [[nodiscard]] std::int64_t figure(const Figures& figures, const Load* load) const {
    switch (budget_.metric) {
      case Metric::Instructions: return figures.slots;
      case Metric::Maps: return figures.maps;
      case Metric::Stack: return load == nullptr ? figures.stack_bytes : load->stack_bytes;
      case Metric::VerifiedInstructions: return load->result.verified_instructions;
      case Metric::JitBytes:
      case Metric::Coverage:
      case Metric::Calls:
      case Metric::Time: break;
    }
    return load->result.jit_bytes;
  }

  [[nodiscard]] std::optional<std::int64_t> base_figure(const MeasuredProgram& program, const Load* load) const {
    if (!program.base) return std::nullopt;
    if (has_other_engine()) return std::nullopt;
    if (load == nullptr) return figure(*program.base, nullptr);
    const Load* before = program.base->counterpart(*load);
    if (before == nullptr || (needs_kernel(budget_.metric) && !before->gives(budget_.metric))) return std::nullopt;
    return figure(*program.base, before);
  }

  [[nodiscard]] std::int64_t allowance(std::int64_t base, const Load* load) const {
    const double amount = budget_.limit.amount;
    switch (budget_.limit.kind) {
      case Limit::Kind::Absolute: return static_cast<std::int64_t>(amount);
      case Limit::Kind::Growth: return base + static_cast<std::int64_t>(amount);
      case Limit::Kind::GrowthPercent:
        return base + std::max(percent_of(amount, base), static_cast<std::int64_t>(budget_.limit.floor));
      case Limit::Kind::Share: break;
    }
    const KernelLimits limits = load == nullptr ? KernelLimits() : limits_of(measurement_.kernel_of(*load).release);
    return percent_of(amount, limits.on(budget_.metric));
  }

  /// A change must not get round a budget by hiding a program from the verifier.
  void report_unseen(const MeasuredProgram& program, const Load& load) {
    if (budget_.only_warns) return;
    const Load* before = program.base ? program.base->counterpart(load) : nullptr;
    const bool was_judged = before != nullptr && before->result.loaded;
    add(was_judged ? Level::Undecided : Level::Warning, Kind::Unjudged,
        fmt::format("{} cannot be judged on {}, where no verifier saw the program{}", title(),
                    setting_text(load.kernel, load.configuration), was_judged ? ", unlike the base" : ""),
        &load);
  }

  void judge_figure(MeasuredProgram& program, const Load* load) {
    const std::string place = load == nullptr ? "" : " on " + setting_text(load->kernel, load->configuration);
    if (declines_mismatch(program, load)) {
      program.unjudged.push_back(use_on(load));
      return;
    }
    const std::optional<std::int64_t> base = base_figure(program, load);
    if (budget_.limit.needs_base() && !base) {
      const Load* before = program.base->counterpart(*load);
      const LoadOutcome outcome = before == nullptr ? LoadOutcome::Unverified : outcome_of(before->result);
      add(before != nullptr && !before->result.is_undecided ? Level::Note : at_most(Level::Undecided), Kind::NoBase,
          fmt::format("{} cannot be judged{}, where the base was {}", title(), place,
                      outcome == LoadOutcome::Refused ? "refused" : "not loaded"),
          load);
      program.unjudged.push_back(use_on(load));
      return;
    }
    const Judgement judgement{use_on(load), static_cast<double>(figure(program.figures, load)),
                              static_cast<double>(allowance(base.value_or(0), load))};
    record(program, judgement, base, place, load);
  }

  /// The loads of the budget's kernels and configurations count together.
  void judge_coverage(MeasuredProgram& program) {
    const auto counts = [&](const Load& load) {
      return covers(budget_.scope, measurement_.kernel_of(load)) &&
             covers_configuration(budget_.scope, load.configuration);
    };
    std::set<LoadOutcome> outcomes;
    for (const Load& load : program.figures.loads) {
      if (counts(load)) outcomes.insert(load.result.is_undecided ? LoadOutcome::Refused : outcome_of(load.result));
    }
    const CodeCoverage coverage{slots_in(program.figures.walked(counts)), program.figures.slots};
    if (coverage.walked == 0 && outcomes != std::set{LoadOutcome::Unverified}) {
      // Why it did not load is a finding of its own.
      if (outcomes.contains(LoadOutcome::Loaded))
        add(at_most(Level::Undecided), Kind::Unmeasured,
            title() + " cannot be judged, since no kernel tells what it walked");
      program.unjudged.push_back({budget_});
      return;
    }
    const Judgement& judgement =
        program.judgements.emplace_back(Judgement{{budget_}, coverage.percent(), budget_.limit.amount});
    if (judgement.holds()) return;
    std::string message = fmt::format("coverage is {}%, under the {} of {}", judgement.value,
                                      budget_.only_warns ? "warning level" : "budget", to_text(budget_.limit));
    const bool is_whole = program.figures.coverage && program.figures.coverage->walked == coverage.walked;
    if (is_whole && !program.figures.coverage->hidden.empty()) message += "; " + to_text(*program.figures.coverage);
    const bool has_base = is_whole && program.base && program.base->coverage;
    const double before = has_base ? program.base->coverage->percent() : 100;
    if (has_base)
      message +=
          fmt::format("; the base {} {}%", before < judgement.allowed ? "was under it too, with" : "has", before);
    add(at_most(Level::Failure), Kind::OverBudget, message).inherited = before < judgement.allowed;
  }

  [[nodiscard]] bool has_workload(const MeasuredProgram& program) const {
    return std::ranges::any_of(program.workloads, [&](const auto& workload) {
      return covers_workload(budget_.scope, workload.first, workload.second);
    });
  }

  [[nodiscard]] bool covers_a_workload() const {
    return std::ranges::any_of(measurement_.objects, [&](const MeasuredObject& object) {
      const auto is_run = [&](const MeasuredProgram& program) {
        return covers_through_rename(budget_.scope, object, program) && has_workload(program);
      };
      return std::ranges::any_of(object.programs, is_run) || std::ranges::any_of(object.unselected, is_run);
    });
  }

  void judge_runs(MeasuredProgram& program) {
    if (!has_workload(program)) {
      add(at_most(Level::Undecided), Kind::Unmeasured,
          title() + " cannot be judged, since no workload runs the program");
      program.unjudged.push_back({budget_});
    }
    const std::vector<WorkloadRun>& runs = program.figures.runs;
    if (has_workload(program) && runs.empty()) program.unjudged.push_back({budget_});
    const bool skips_emulated = budget_.metric == Metric::Time && budget_.scope.kernels.empty() &&
                                !std::ranges::all_of(runs, &WorkloadRun::is_emulated);
    for (const WorkloadRun& run : runs) {
      const Load& load = *program.figures.counterpart({.kernel = run.kernel, .configuration = run.configuration});
      if (!covers(budget_.scope, measurement_.kernel_of(load)) ||
          !covers_workload(budget_.scope, run.workload, run.configuration))
        continue;
      const BudgetUse use{budget_, run.kernel, run.configuration, run.workload};
      const std::size_t earlier = findings_.size();
      if (skips_emulated && run.is_emulated) {
        add(Level::Note, Kind::Unmeasured,
            fmt::format("{} is not judged on {}, which is emulated", title(), run.kernel), &load);
      } else if (!load.result.loaded) {
        if (outcome_of(load.result) == LoadOutcome::Unverified && !load.result.is_undecided)
          report_unseen(program, load);
        program.unjudged.push_back(use);
      } else if (declines_mismatch(program, &load) ||
                 !judge_run(program, budget_.metric == Metric::Time ? run.time : run.calls, use, load)) {
        program.unjudged.push_back(use);
      }
      if (findings_.size() > earlier) findings_.back().workload = run.workload;
    }
  }

  /// Returns whether it came to a judgement. Only what is beyond the noise breaks a budget.
  bool judge_run(MeasuredProgram& program, const RunFigure& figure, const BudgetUse& use, const Load& load) {
    const Limit& limit = budget_.limit;
    const std::string place = fmt::format(" on {} under the workload {}", use.kernel, use.workload);
    if (!figure.value || (limit.needs_base() && !figure.base)) {
      const Load* before = figure.value ? program.base->counterpart(load) : nullptr;
      const bool never_ran = before != nullptr && !before->result.loaded && !before->result.is_undecided;
      add(never_ran ? Level::Note : at_most(Level::Undecided), figure.value ? Kind::NoBase : Kind::Unmeasured,
          fmt::format("{} cannot be judged{}: {}", title(), place, figure.obstacle), &load);
      return false;
    }
    const double base = limit.needs_base() ? *figure.base : 0;
    const double allowed = base + limit.growth_over(base);
    const double value = limit.needs_base() ? base + figure.growth : *figure.value;
    const double least = limit.needs_base() ? base + figure.least_growth : figure.interval.low;
    const Judgement judgement{use, value, allowed, least <= allowed + kRoundingError};
    if (judgement.is_within_noise && value > allowed * (1 + kNegligibleExcess) + kRoundingError) {
      add(Level::Warning, Kind::Unmeasured,
          fmt::format("{} cannot be judged{}: {} is over {}, but by no more than the noise", title(), place,
                      text_of(value), text_of(allowed)),
          &load);
      return false;
    }
    record(program, judgement, figure.base, place, &load);
    return true;
  }

  [[nodiscard]] std::string text_of(double figure) const {
    if (budget_.metric == Metric::Time) return nanoseconds_text(figure) + " ns";
    return budget_.metric == Metric::Calls ? calls_text(figure) : fmt::format("{:.0f}", figure);
  }

  void record(MeasuredProgram& program, const Judgement& judgement, std::optional<double> base,
              const std::string& place, const Load* load) {
    program.judgements.push_back(judgement);
    if (judgement.holds()) return;
    const bool is_inherited = base > judgement.allowed;
    std::string message =
        fmt::format("{} is {}{}, over the {} of {}", name_of(budget_.metric), text_of(judgement.value), place,
                    budget_.only_warns ? "warning level" : "budget", text_of(judgement.allowed));
    if (budget_.limit.needs_base()) message += fmt::format(" ({} over the base)", to_text(budget_.limit));
    if (is_share()) message += fmt::format(" ({} of the kernel's limit)", to_text(budget_.limit));
    if (base)
      message += fmt::format("; the base {} {}", is_inherited ? "was over it too, with" : "has", text_of(*base));
    Finding& finding = add(at_most(Level::Failure), Kind::OverBudget, message, load);
    finding.inherited = is_inherited;
    finding.is_about_growth = budget_.limit.needs_base();
  }

  Finding& add(Level level, Kind kind, std::string message, const Load* load = nullptr) {
    const BudgetUse use = use_on(load);
    findings_.push_back({.level = level,
                         .kind = kind,
                         .message = std::move(message),
                         .origin = budget_.scope.origin,
                         .object = about_.input,
                         .program = about_.name,
                         .kernel = use.kernel,
                         .configuration = use.configuration});
    return findings_.back();
  }

  const Budget& budget_;
  Measurement& measurement_;
  /// The program in hand. Findings that come before the first are about none.
  ProgramName about_;
  Findings findings_;
  std::set<std::string> mismatched_;
};

}  // namespace

Findings apply_budget(const Budget& budget, Measurement& measurement, bool base_is_waived) {
  return BudgetJudge(budget, measurement).run(base_is_waived);
}

}  // namespace bpftrim
