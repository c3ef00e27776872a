// Entries are fused first. Where one still makes real tail calls, the functions that those lead to are fused in turn:
// the programs after a cut, and subprograms that make tail calls, whose targets return to the subprogram's caller and
// so are spliced into the subprogram. Such a function starts with a count that it cannot read. It is fused only if
// every run that can come to it stays within the limit.

#include <fmt/format.h>

#include <algorithm>

#include "passes/fuse/plan.h"
#include "passes/fuse/wiring.h"
#include "support/error.h"

namespace bpftrim {
namespace {

class TailPlanner {
 public:
  TailPlanner(const Object& object, const Fusion& fusion)
      : fusion_(fusion),
        plan_{.graph = std::make_unique<TailGraph>(object, program_arrays(object, fusion), fusion.resizable_maps,
                                                   !fusion.is_from_older_checker())},
        graph_(*plan_.graph) {}

  FusionPlan plan() && {
    find_entries();
    for (const std::size_t entry : entries_) {
      require_one_type(graph_, entry);
      if (makes_real_calls(graph_, stage_of(entry))) real_callers_[entry] = graph_.reach(entry, true);
    }
    for (heads_ = entries_; next_ < heads_.size(); ++next_) add_head(heads_[next_]);
    if (plan_.runs.empty() && fusion_.cuts.empty()) refuse();
    // A subprogram that is too large would otherwise be blamed on its callers.
    std::ranges::stable_partition(plan_.runs,
                                  [&](const RunPlan& run) { return !graph_.function(run.goal.members[0]).is_program; });
    state_assumptions();
    return std::move(plan_);
  }

 private:
  void find_entries() {
    for (const std::string& name : fusion_.entries) {
      const std::size_t entry = program_named(graph_.object(), name);
      if (std::ranges::count(entries_, entry) == 0) entries_.push_back(entry);
    }
    if (!entries_.empty()) return;
    std::map<std::size_t, std::set<std::size_t>> reach;
    for (std::size_t index = 0; index < graph_.object().functions().size(); ++index) {
      if (graph_.function(index).is_program) reach[index] = graph_.reach(index, false);
    }
    for (const auto& candidate : reach) {
      const auto comes_first = [&](const auto& other) {
        return other.second.contains(candidate.first) && !candidate.second.contains(other.first);
      };
      if (graph_.depth(candidate.first) > 0 && std::ranges::none_of(reach, comes_first))
        entries_.push_back(candidate.first);
    }
    // A program in a slot that no known call names is for calls that are not known.
    const auto is_called = [&](std::size_t entry) { return graph_.is_in_a_slot(entry); };
    if (!std::ranges::all_of(entries_, is_called)) std::erase_if(entries_, is_called);
  }

  [[nodiscard]] Stage stage_of(std::size_t head) const {
    const FusionCut* cut = cut_of(fusion_, graph_.function(head).name);
    Stage stage = plan_stage(graph_, head, cut != nullptr ? cut->length : SIZE_MAX, fusion_);
    if (cut != nullptr && cut->length == 1) stage.scope = Stage::Scope::NoCalls;
    return stage;
  }

  void add_head(std::size_t head) {
    const Function& function = graph_.function(head);
    SpliceGoal goal{.members = {head}, .empty_calls = fusion_.empty_calls(), .assumes_depth = fusion_.assumes_depth};
    for (const auto& [entry, reach] : real_callers_) {
      if (reach.contains(head)) goal.callers.push_back(entry);
    }
    Stage stage = stage_of(head);
    if (const FusionCut* cut = cut_of(fusion_, function.name))
      plan_.report.cuts.push_back({function.name, graph_.function(stage.cut_before.value_or(head)).name, cut->reason});

    const auto is_unbounded = [&](std::size_t entry) { return graph_.depth(entry) > kTailCallLimit; };
    // A cycle through a subprogram would become a recursion.
    if ((!fusion_.assumes_depth && std::ranges::any_of(goal.callers, is_unbounded)) ||
        (!function.is_program && stage.counts))
      stage = {.functions = {head}, .scope = Stage::Scope::NoCalls, .keeps_empty_calls = stage.keeps_empty_calls};
    report_stage(graph_, stage, fusion_, plan_.report);
    add_successors(stage);
    if (any_site(graph_, stage, [](const SitePlan& site) { return !site.is_untouched(); }))
      plan_.runs.push_back({function.name, std::move(goal), {stage}, stage.functions.size()});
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
          if (!plan.jumps.contains(slot)) add(target);
        }
      }
    }
  }

  [[noreturn]] void refuse() const {
    const std::vector<FusionReport::KeptCall>& kept = plan_.report.kept;
    for (const std::size_t entry : entries_) {
      const Function& function = graph_.function(entry);
      if (kept.empty() && function.untouchable)
        throw InputError(fmt::format("{} cannot be read: {}", function.name, *function.untouchable));
    }
    if (kept.empty())
      throw InputError(fusion_.entries.empty() ? "no program makes a tail call" : "no entry makes a tail call");
    const auto describe = [](const FusionReport::KeptCall& call) {
      return fmt::format("{} calls {}, but {}", call.caller, call.slot, call.reason);
    };
    std::string causes = describe(kept.front());
    // A call that stays for a cause of its own keeps those on the way to it as well.
    const auto root = std::ranges::find_if(
        kept, [](const FusionReport::KeptCall& call) { return !call.reason.starts_with(kMayReachLimit); });
    if (root != kept.end() && root != kept.begin()) causes += ". " + describe(*root);
    throw NothingToFuse("no tail call can be fused: " + causes);
  }

  void state_assumptions() {
    std::vector<std::string> names;
    for (const std::size_t entry : entries_) names.push_back(graph_.function(entry).name);
    plan_.report.assumptions.push_back(fmt::format(
        "Runs begin only in {}, and no program of another object calls into this one's.", fmt::join(names, " or ")));
    if (fusion_.assumes_depth)
      plan_.report.assumptions.emplace_back(
          "No run that makes a real tail call attempts more than 33 (--assume-depth).");
  }

  const Fusion& fusion_;
  FusionPlan plan_;
  const TailGraph& graph_;
  std::vector<std::size_t> entries_;
  /// The entries that still make real tail calls, with all that their runs can reach.
  std::map<std::size_t, std::set<std::size_t>> real_callers_;
  std::vector<std::size_t> heads_;
  std::size_t next_ = 0;
};

}  // namespace

FusionPlan plan_tail_calls(const NamedObject& input, const Fusion& fusion) {
  try {
    return TailPlanner(input.object, fusion).plan();
  } catch (const NothingToFuse& refusal) {
    throw NothingToFuse(fmt::format("{}: {}", input.name, refusal.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", input.name, error.what()));
  }
}

}  // namespace bpftrim
