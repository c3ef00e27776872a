#include "passes/fuse/fuse.h"

#include <fmt/core.h>

#include <algorithm>

#include "passes/fuse/attempt.h"
#include "passes/fuse/plan.h"
#include "passes/fuse/run_maker.h"
#include "support/error.h"

namespace bpftrim {
namespace {

FusionReport::Run describe(const TailGraph& graph, const RunPlan& plan) {
  FusionReport::Run run{.name = plan.name};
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
      if (stage.counts) report_stage(*plan.graph, stage, {}, own);
      if (std::ranges::count(own.fixed, "", &FusionReport::FixedSlots::program) > 0) return true;
    }
  }
  return false;
}

void finish(FusionReport& report, const FusionPlan& plan, const Fusion& fusion) {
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
    report.assumptions.emplace_back(fusion.counts_empty_slots
                                        ? "A call of an empty slot counts towards the limit of 33, as on older kernels."
                                        : "A call of an empty slot does not count towards the limit of 33, as in the "
                                          "JITs for x86-64 and arm64 since Linux 6.12; see --count-empty-slots.");
  }
}

/// A chain's runs become new programs, after the last function in the section of its model.
Bytes write_chain(const FusionPlan& plan, std::vector<std::optional<MixedCode>> bodies) {
  Object object = plan.graph->object();
  const std::size_t section = object.functions()[*plan.model].section_index;
  const std::size_t first_new =
      std::ranges::upper_bound(object.functions(), section, {}, &Function::section_index) - object.functions().begin();
  const auto moved = [&](std::size_t index) { return index < first_new ? index : index + bodies.size(); };
  std::map<std::size_t, MixedCode> placed;
  for (std::size_t run = 0; run < bodies.size(); ++run) {
    object = Object::parse(object.with_new_program(plan.runs[run].name, *plan.model), "the linked object");
    if (!bodies[run]) continue;
    std::ranges::transform(bodies[run]->sources, bodies[run]->sources.begin(), moved);
    placed[first_new + run] = std::move(*bodies[run]);
  }
  std::set<std::size_t> dropped;
  std::ranges::transform(plan.dropped, std::inserter(dropped, dropped.end()), moved);
  return object.with_mixed_code(placed, dropped);
}

Bytes write_in_place(const FusionPlan& plan, std::vector<std::optional<MixedCode>> bodies) {
  std::map<std::size_t, MixedCode> placed;
  for (std::size_t run = 0; run < bodies.size(); ++run) {
    if (bodies[run]) placed[plan.runs[run].goal.members.front()] = std::move(*bodies[run]);
  }
  return plan.graph->object().with_mixed_code(placed);
}

FusionPlan plan_for(const std::vector<NamedObject>& inputs, const Fusion& fusion) {
  if (std::ranges::count(fusion.cuts, 0, &FusionCut::length) > 0)
    throw InputError("a cut must leave at least one program");
  if (fusion.kind == FusionKind::Chain && fusion.assumes_depth) throw InputError("a chain cannot assume a depth");
  if (fusion.kind == FusionKind::Chain) return plan_chain(inputs, fusion);
  if (inputs.size() != 1) throw InputError("tail calls are fused within one object");
  return plan_tail_calls(inputs.front(), fusion);
}

}  // namespace

FusionAttempt attempt_fusion(const std::vector<NamedObject>& inputs, const Fusion& fusion, VerdictCache& cache) {
  const FusionPlan plan = plan_for(inputs, fusion);
  const TailGraph& graph = *plan.graph;
  Solver solver(cache, kReplayEffort);
  FusionReport report = plan.report;
  std::vector<FusionAttempt::Run> runs;
  std::vector<std::optional<MixedCode>> bodies;
  for (const RunPlan& run : plan.runs) {
    report.runs.push_back(describe(graph, run));
    runs.push_back({run.length});
    bodies.emplace_back();
    auto made = make_run(graph, run, fusion, solver);
    if (const auto* obstacle = std::get_if<std::string>(&made)) {
      runs.back().obstacle = *obstacle;
      continue;
    }
    bodies.back() = std::move(std::get<MadeRun>(made).body);
    report.runs.back().slots_after = slot_count(bodies.back()->code);
    report.runs.back().checks_removed = std::get<MadeRun>(made).checks_removed;
  }
  finish(report, plan, fusion);
  Bytes bytes = plan.model ? write_chain(plan, std::move(bodies)) : write_in_place(plan, std::move(bodies));
  return {{Object::parse(std::move(bytes), "the fused object"), graph.object(), std::move(report)}, std::move(runs)};
}

FusedObject fuse(const std::vector<NamedObject>& inputs, const Fusion& fusion) {
  VerdictCache cache;
  FusionAttempt attempt = attempt_fusion(inputs, fusion, cache);
  for (std::size_t run = 0; run < attempt.runs.size(); ++run) {
    if (const auto& obstacle = attempt.runs[run].obstacle)
      throw InputError(fmt::format("{} needs a cut: {}", attempt.fused.report.runs[run].name, *obstacle));
  }
  return std::move(attempt.fused);
}

}  // namespace bpftrim
