#include "passes/fuse/fuse.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "passes/fuse/plan.h"

namespace bpftrim {
namespace {

FusionReport::Run describe(const TailGraph& graph, const RunPlan& plan) {
  FusionReport::Run run{.name = plan.goal.name};
  int depth = 0;
  for (const Stage& stage : plan.stages) {
    run.counts_calls |= stage.counts;
    depth = std::max(depth, graph.depth(stage.functions.front()));
    for (const std::size_t function : stage.functions) {
      run.members.push_back(graph.function(function).name);
      run.slots_before += graph.function(function).slots;
    }
  }
  if (depth <= kTailCallLimit) run.depth = depth;
  return run;
}

/// Whether the count of some run depends on what the kernel does about empty slots.
bool counts_past_empty_slots(const FusionPlan& plan) {
  for (const RunPlan& run : plan.runs) {
    for (const Stage& stage : run.stages) {
      FusionReport own;
      if (stage.counts) report_stage(plan.goal.graph(), stage, {}, own);
      if (std::ranges::count(own.fixed, "", &FusionReport::FixedSlots::program) > 0) return true;
    }
  }
  return false;
}

void finish(FusionReport& report, const FusionPlan& plan) {
  const auto make_set = [](auto& items) {
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
  };
  make_set(report.kept);
  make_set(report.fixed);
  std::vector<FusionReport::FixedSlots> joined;
  for (const FusionReport::FixedSlots& slots : report.fixed) {
    if (!joined.empty() && joined.back().map == slots.map && joined.back().program == slots.program &&
        slots.first <= joined.back().last + 1) {
      joined.back().last = std::max(joined.back().last, slots.last);
    } else {
      joined.push_back(slots);
    }
  }
  report.fixed = std::move(joined);
  if (!report.fixed.empty())
    report.assumptions.emplace_back("The fixed slots hold what is listed, and nothing else, ever.");
  if (std::ranges::any_of(report.runs, [](const FusionReport::Run& run) { return run.checks_removed > 0; }))
    report.assumptions.emplace_back("The packet and the context change only by the program's own stores and calls.");
  if (counts_past_empty_slots(plan)) {
    report.assumptions.emplace_back(plan.goal.fusion().counts_empty_slots
                                        ? "A call of an empty slot counts towards the limit of 33, as on older kernels."
                                        : "A call of an empty slot does not count towards the limit of 33, as in the "
                                          "JITs for x86-64 and arm64 since Linux 6.12; see --count-empty-slots.");
  }
}

/// A fusion of which some runs may be too large to make. Its object is then only good for trying the others.
struct FusionAttempt {
  struct Run {
    /// See `RunPlan::length`.
    std::size_t length = 0;
    std::optional<std::string> obstacle;
  };
  FusedObject fused;
  /// One for each run of the report.
  std::vector<Run> runs;
};

FusionAttempt attempt_fusion(const std::vector<NamedObject>& inputs, const Fusion& fusion, VerdictCache& cache,
                             const std::stop_token& stop) {
  const FusionPlan plan = plan_fusion(inputs, fusion);
  Solver solver(cache, kReplayEffort, stop);
  FusionReport report = plan.report;
  std::vector<FusionAttempt::Run> runs;
  std::vector<ProvedRun> proofs;
  for (const RunPlan& run : plan.runs) {
    if (stop.stop_requested()) throw DeadlinePassed();
    FusionReport::Run& described = report.runs.emplace_back(describe(plan.goal.graph(), run));
    runs.push_back({run.length()});
    auto result = make_run(plan.goal, run, solver);
    if (auto* made = std::get_if<MadeRun>(&result)) {
      described.slots_after = slot_count(made->proved.body().code);
      described.checks_removed = made->checks_removed;
      proofs.push_back(std::move(made->proved));
    } else {
      runs.back().obstacle = std::get<std::string>(result);
    }
  }
  finish(report, plan);
  Bytes bytes =
      proofs.size() == runs.size() ? with_proved_runs(plan.goal, proofs) : with_runs_on_trial(plan.goal, proofs);
  const LinkedObject& linked = plan.goal.linked();
  return {{Object::parse(std::move(bytes), "the fused object"), linked.object, linked.renamed, std::move(report)},
          std::move(runs)};
}

FusedObject fuse_until(const std::vector<NamedObject>& inputs, const Fusion& fusion, const std::stop_token& stop) {
  VerdictCache cache;
  FusionAttempt attempt = attempt_fusion(inputs, fusion, cache, stop);
  for (std::size_t run = 0; run < attempt.runs.size(); ++run) {
    if (const auto& obstacle = attempt.runs[run].obstacle)
      throw InputError(fmt::format("{} needs a cut: {}", attempt.fused.report.runs[run].name, *obstacle));
  }
  return std::move(attempt.fused);
}

class Fitter {
 public:
  Fitter(const std::vector<NamedObject>& inputs, Fusion fusion, const RunObstacle& obstacle, Deadline deadline)
      : inputs_(inputs), fusion_(std::move(fusion)), obstacle_(obstacle), deadline_(deadline) {
    fusion_.cuts.clear();
    fusion_.plain_runs.clear();
  }

  FittedFusion fit() && {
    FusionAttempt whole = try_fusion();
    if (!split_next_run(whole)) return {std::move(fusion_), std::move(whole.fused)};
    // A split makes new runs of what it leaves out.
    while (split_next_run(try_fusion())) {
    }
    // The result must not depend on verdicts that earlier attempts have cached, since a replay will lack those.
    FusedObject fused =
        deadline_.stopping([&](const std::stop_token& stop) { return fuse_until(inputs_, fusion_, stop); });
    return {std::move(fusion_), std::move(fused)};
  }

 private:
  FusionAttempt try_fusion() {
    return deadline_.stopping(
        [&](const std::stop_token& stop) { return attempt_fusion(inputs_, fusion_, cache_, stop); });
  }

  std::optional<std::string> obstacle_to(const FusionAttempt& attempt, const std::string& name) const {
    const std::vector<FusionReport::Run>& runs = attempt.fused.report.runs;
    const auto run = std::ranges::find(runs, name, &FusionReport::Run::name);
    if (run == runs.end()) return std::nullopt;
    const std::optional<std::string>& own = attempt.runs[run - runs.begin()].obstacle;
    return own ? own : obstacle_(attempt.fused, *run);
  }

  bool split_next_run(const FusionAttempt& attempt) {
    for (std::size_t run = 0; run < attempt.runs.size(); ++run) {
      const std::string& name = attempt.fused.report.runs[run].name;
      if (!settled_.insert(name).second) continue;
      if (const auto reason = obstacle_to(attempt, name)) {
        if (!fits_plain(name)) split(name, attempt.runs[run].length, *reason);
        return true;
      }
    }
    return false;
  }

  bool fits_plain(const std::string& name) {
    fusion_.plain_runs.push_back(name);
    if (!obstacle_to(try_fusion(), name)) return true;
    fusion_.plain_runs.pop_back();
    return false;
  }

  /// Whether the run fits as it is, or else plain. If not, this is what stands in its way.
  std::optional<std::string> settle(const std::string& name) {
    std::erase(fusion_.plain_runs, name);
    const auto found = obstacle_to(try_fusion(), name);
    return found && !fits_plain(name) ? found : std::nullopt;
  }

  /// Bisects between a length that fits and one that does not.
  void split(const std::string& name, std::size_t too_long, const std::string& reason) {
    const bool is_chain = fusion_.kind == FusionKind::Chain;
    // One function alone stays as compiled. One member of a chain is still fused with its tail calls.
    std::size_t fitting = is_chain ? 0 : 1;
    FusionCut& made = fusion_.cuts.emplace_back(FusionCut{.run = name, .reason = reason});
    while (fitting + 1 < too_long) {
      made.length = (fitting + too_long) / 2;
      const auto found = settle(name);
      (found ? too_long : fitting) = made.length;
      if (found) made.reason = *found;
    }
    if (fitting == 0)
      throw InputError(fmt::format("the first member of {} does not fit even alone: {}", name, made.reason));
    made.length = fitting;
    settle(name);
  }

  const std::vector<NamedObject>& inputs_;
  Fusion fusion_;
  const RunObstacle& obstacle_;
  Deadline deadline_;
  VerdictCache cache_;
  std::set<std::string> settled_;
};

}  // namespace

FusedObject fuse(const std::vector<NamedObject>& inputs, const Fusion& fusion) {
  return fuse_until(inputs, fusion, {});
}

FittedFusion fit_fusion(const std::vector<NamedObject>& inputs, Fusion fusion, const RunObstacle& obstacle,
                        Deadline deadline) {
  return Fitter(inputs, std::move(fusion), obstacle, deadline).fit();
}

}  // namespace bpftrim
