// Entries are fused first. Where one still makes real tail calls, the functions that those lead to are fused in turn:
// those after a split, and subprograms that make tail calls, whose targets return to the subprogram's caller and
// so are spliced into the subprogram. Such a function starts with a count that it cannot read. It is fused only if
// every run that can come to it stays within the limit.

#include "passes/fuse/plan.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <utility>

namespace bpftrim {
namespace {

class TailPlanner {
 public:
  TailPlanner(FusionPlan& plan, const std::string& file)
      : plan_(plan), file_(file), fusion_(plan.goal.fusion()), graph_(plan.goal.graph()), heads_(plan.goal.entries()) {}

  void plan() && {
    std::set<std::size_t> self_contained;
    for (const std::size_t entry : heads_) {
      if (!makes_real_calls(graph_, stage_of(entry))) self_contained.insert(entry);
    }
    reached_by_long_runs_ = plan_.goal.reached_by_long_runs(self_contained);
    for (std::size_t next = 0; next < heads_.size();) add_head(heads_[next++]);
    if (plan_.runs.empty() && fusion_.cuts.empty()) refuse();
    // A subprogram that is too large would otherwise be blamed on its callers.
    std::ranges::stable_partition(plan_.runs,
                                  [&](const RunPlan& run) { return !graph_.function(run.goal.members[0]).is_program; });
    state_assumptions();
  }

 private:
  [[nodiscard]] Stage stage_of(std::size_t head) const {
    const FusionCut* cut = fusion_.cut_of(graph_.function(head).name);
    Stage stage = plan_stage(graph_, head, cut != nullptr ? cut->length : SIZE_MAX, fusion_);
    if (cut != nullptr && cut->length == 1) stage.scope = Stage::Scope::NoCalls;
    return stage;
  }

  void add_head(std::size_t head) {
    const Function& function = graph_.function(head);
    Stage stage = stage_of(head);
    if (const FusionCut* cut = fusion_.cut_of(function.name))
      plan_.report.cuts.push_back({function.name, graph_.function(stage.cut_before.value_or(head)).name, cut->reason});

    // A cycle through a subprogram would become a recursion.
    if (reached_by_long_runs_.contains(head) || (!function.is_program && stage.counts))
      stage = {.functions = {head}, .scope = Stage::Scope::NoCalls, .keeps_empty_calls = stage.keeps_empty_calls};
    report_stage(graph_, stage, fusion_, plan_.report);
    add_successors(stage);
    if (any_site(graph_, stage, [](const SitePlan& site) { return !site.is_untouched(); }))
      plan_.runs.push_back({plan_.goal.for_function(head), {stage}});
  }

  void add_successors(const Stage& stage) {
    const auto add = [&](std::size_t head) {
      if (!graph_.sites(head).empty() || graph_.subprograms_call(head)) {
        if (std::ranges::count(heads_, head) == 0) heads_.push_back(head);
      }
    };
    for (const std::size_t function : stage.functions) {
      std::ranges::for_each(graph_.function(function).callees, add);
      for (const TailSite& site : graph_.sites(function)) {
        const SitePlan plan = plan_site(graph_, stage, function, site);
        for (const auto& [slot, target] : site.initial_targets()) {
          // A program that is running stays as it is.
          if (!plan.jumps.contains(slot) && !fusion_.live) add(target);
        }
      }
    }
  }

  [[noreturn]] void refuse() const {
    const std::vector<FusionReport::KeptCall>& kept = plan_.report.kept;
    for (const std::size_t entry : plan_.goal.entries()) {
      const Function& function = graph_.function(entry);
      if (kept.empty() && function.untouchable)
        throw InputError(fmt::format("{}: {} cannot be read: {}", file_, function.name, *function.untouchable));
    }
    if (kept.empty())
      throw InputError(
          fmt::format("{}: no {} makes a tail call", file_, fusion_.entries.empty() ? "program" : "entry"));
    const auto describe = [](const FusionReport::KeptCall& call) {
      return fmt::format("{} calls {}, but {}", call.caller, call.slot, call.reason);
    };
    std::string causes = describe(kept.front());
    // A call that stays for a cause of its own keeps those on the way to it as well.
    const auto root = std::ranges::find_if(
        kept, [](const FusionReport::KeptCall& call) { return !call.reason.starts_with(kMayReachLimit); });
    if (root != kept.end() && root != kept.begin()) causes += ". " + describe(*root);
    throw NothingToFuse(file_ + ": no tail call can be fused: " + causes);
  }

  void state_assumptions() {
    std::vector<std::string> names;
    for (const std::size_t entry : plan_.goal.entries()) names.push_back(graph_.function(entry).name);
    plan_.report.assumptions.push_back(fmt::format(
        "Runs begin only in {}, and no program of another object calls into this one's.", fmt::join(names, " or ")));
    if (fusion_.assumes_depth)
      plan_.report.assumptions.emplace_back(
          "No run that makes a real tail call attempts more than 33 (--assume-depth).");
  }

  FusionPlan& plan_;
  const std::string& file_;
  const Fusion& fusion_;
  const TailGraph& graph_;
  /// The functions to fuse into. It grows while they are planned.
  std::vector<std::size_t> heads_;
  std::set<std::size_t> reached_by_long_runs_;
};

/// A stage for each member of a chain. The checker would refuse the same chains, but could not tell the user why.
std::vector<Stage> plan_members(const FusionGoal& goal, FusionReport& report) {
  const TailGraph& graph = goal.graph();
  const ChainPrograms& chain = goal.chain();
  // If the last member's result is the chain's, a program that it calls can give it.
  const bool passes_last_result_on =
      !goal.fusion().live && !chain.rule.merges() && (chain.members.back().chain_actions & ~(1U << XDP_PASS)) == 0;
  std::vector<Stage> stages;
  int real_callers = 0;
  int their_depth = 0;
  for (const std::size_t function : goal.entries()) {
    const std::size_t member = stages.size();
    const Stage& stage = stages.emplace_back(plan_stage(graph, function, SIZE_MAX, goal.fusion()));
    const std::size_t known = report.kept.size();
    report_stage(graph, stage, goal.fusion(), report);
    if (any_site(graph, stage, &SitePlan::stays_real) &&
        !(stages.size() == chain.members.size() && passes_last_result_on)) {
      const std::string why = report.kept.size() > known
                                  ? fmt::format(" ({}: {})", report.kept[known].slot, report.kept[known].reason)
                                  : "";
      throw goal.refusal(member,
                         "makes a tail call that cannot be fused, and that would skip the rest of the chain" + why);
    }
    if (!makes_real_calls(graph, stage)) continue;
    their_depth += graph.depth(function);
    if (++real_callers > 1 && their_depth > kTailCallLimit)
      throw goal.refusal(member,
                         "would share the limit of 33 tail calls with an earlier member, and may then reach it");
  }
  return stages;
}

void plan_chain(FusionPlan& plan) {
  const FusionGoal& goal = plan.goal;
  FusionReport& report = plan.report;
  const std::vector<Stage> stages = plan_members(goal, report);
  std::vector<std::string> names;
  auto next = stages.begin();
  for (const SpliceGoal& run : goal.chain_runs()) {
    const auto first = std::exchange(next, next + std::ssize(run.members));
    plan.runs.push_back({run, {first, next}});
    names.push_back(run.name);
    if (next != stages.end())
      report.cuts.push_back(
          {run.name, goal.graph().function(next->functions.front()).name, goal.fusion().cut_of(run.name)->reason});
  }
  report.notes = goal.chain().notes;
  std::ranges::copy(goal.linked().notes, std::back_inserter(report.notes));
  if (names.size() > 1)
    report.notes.push_back(fmt::format("The chain is {} programs now. Attach all, so that they run in the order {}.",
                                       names.size(), fmt::join(names, ", ")));
  const auto calls = [&](std::size_t function) { return goal.graph().depth(function) > 0; };
  if (goal.fusion().hook == ChainHook::Tc)
    report.assumptions.emplace_back("The members are filters in direct-action mode, without a classid.");
  if (goal.fusion().hook == ChainHook::Xdp && std::ranges::any_of(goal.entries(), calls))
    report.assumptions.emplace_back(
        "Each member has 33 tail calls of its own, and those that stay return an XDP action.");
}

}  // namespace

FusionPlan plan_fusion(const std::vector<NamedObject>& inputs, const Fusion& fusion) {
  FusionPlan plan{.goal = {inputs, fusion}};
  if (plan.goal.is_chain()) {
    plan_chain(plan);
  } else {
    TailPlanner(plan, inputs.front().name).plan();
  }
  return plan;
}

}  // namespace bpftrim
