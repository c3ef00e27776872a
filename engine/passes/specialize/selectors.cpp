#include <linux/bpf.h>

#include <algorithm>

#include "passes/specialize/object_plan.h"

// Finds where the maps come from that reach a planned call, so that the selector is set there. What this misses only
// leaves the call as it is.

namespace bpftrim {
namespace {

/// Follows a register back through copies and spills.
class MapOrigins {
 public:
  /// With `stops_at_copies`, a copy of one certain map counts as its choice. That is as late as a choice can be, and so
  /// the least likely to be undone by another.
  MapOrigins(const ObjectSurvey& survey, std::size_t function, bool stops_at_copies)
      : survey_(survey),
        function_(function),
        code_(survey_.typed[function].value()),
        stops_at_copies_(stops_at_copies) {}

  void trace(Position before, Reg reg) {
    const FlowGraph& graph = code_.graph();
    for (std::vector<std::pair<Position, Place>> pending{{before, {reg}}}; !pending.empty();) {
      auto [at, place] = pending.back();
      pending.pop_back();
      if (!seen_.emplace(at, place).second) continue;
      const Block& block = graph[graph.block_at(at)];
      if (at > block.begin) {
        if (const auto earlier = step_back(at - 1, place)) pending.emplace_back(at - 1, *earlier);
        continue;
      }
      if (at == 0 && place.is_register()) arguments.insert(place.reg);
      for (const BlockId from : block.predecessors) {
        const Position last = graph[from].end - 1;
        if (const auto earlier = graph[from].rank ? step_back(last, place) : std::nullopt)
          pending.emplace_back(last, *earlier);
      }
    }
  }

  std::set<Position> choices;
  std::set<Position> reserved;
  std::set<Reg> arguments;

 private:
  /// Where the value was before an instruction. Nothing if it starts there.
  std::optional<Place> step_back(Position at, Place place) {
    const Insn& insn = code_[at];
    if (insn.op == Op::Label) return place;
    const Footprint& footprint = code_.footprint(at);
    const bool is_whole_slot = footprint.space == Space::Stack && insn.size == 8;
    if (!place.is_register()) {
      if (insn.op != Op::Store || footprint.space != Space::Stack || !overlap(footprint.place(), place)) return place;
      return is_whole_slot && insn.src != kNoReg ? std::optional(Place{insn.src}) : std::nullopt;
    }
    if ((writes(insn) & reg_bit(place.reg)) == 0) return place;
    if (insn.is_copy()) return stops_at_copies_ && chooses_by_copy(at) ? std::nullopt : std::optional(Place{insn.src});
    if (insn.op == Op::Load && is_whole_slot) return footprint.place();
    if (is_choice(at, place.reg)) choices.insert(at);
    return std::nullopt;
  }

  bool chooses_by_copy(Position at) {
    const Insn& copy = code_[at];
    if (copy.dst == copy.src) return false;
    if (survey_.map_in(function_, at, copy.src) == nullptr) {
      MapOrigins source(survey_, function_, false);
      source.trace(at, copy.src);
      if (source.choices.size() != 1 || !source.arguments.empty() || code_[*source.choices.begin()].op != Op::Call)
        return false;
      reserved.merge(source.choices);
    }
    choices.insert(at);
    return true;
  }

  [[nodiscard]] bool is_choice(Position at, Reg reg) const {
    if (code_[at].op == Op::LoadImm) return survey_.map_loaded_by(function_, code_[at]) != nullptr;
    if (code_[at] != make_helper_call(BPF_FUNC_map_lookup_elem) || reg != 0) return false;
    const MapUse* outer = survey_.map_in(function_, at, 1);
    return outer != nullptr && outer->definition.holds_maps() && code_.types_at(at).regs[2].is_exact(kind::kStack);
  }

  const ObjectSurvey& survey_;
  std::size_t function_;
  const TypedCode& code_;
  bool stops_at_copies_;
  std::set<std::pair<Position, Place>> seen_;
};

void select_for(const SpecializationGoal& goal, SpecializationProposal& proposal, CodePoint call, Reg reg) {
  FunctionPlan& plan = proposal.plans.at(call.first);
  if (!plan.spare_slot() || !plan.code().is_reachable(call.second) ||
      goal.survey.map_in(call.first, call.second, reg) != nullptr)
    return;
  MapOrigins origins(goal.survey, call.first, true);
  origins.trace(call.second, reg);
  plan.selector.choices.merge(origins.choices);
  plan.selector.reserved.merge(origins.reserved);
  if (origins.arguments.size() != 1 || plan.selector.received) return;
  const Reg argument = *origins.arguments.begin();
  const auto calls = goal.selector_calls(call.first);
  if (!calls || argument >= kLastArgument) return;
  plan.selector.received = argument;
  for (const CodePoint& each : *calls) {
    proposal.plans.at(each.first).selector.passed[each.second] = argument;
    select_for(goal, proposal, each, argument);
  }
}

}  // namespace

void plan_selectors(const SpecializationGoal& goal, SpecializationProposal& proposal) {
  for (auto& [index, plan] : proposal.plans) {
    // Nothing is to be gained from the rest.
    std::erase_if(plan.lookups, [](const auto& each) {
      const LookupPlan& lookup = each.second;
      const bool may_know_key =
          lookup.answers_known_keys && !lookup.model->is_partial && lookup.arguments.outer_key_size == 0;
      return lookup.arguments.map == kNoRef && !lookup.probe && lookup.sampler.empty() && !lookup.assumes_uniform &&
             !may_know_key;
    });
    for (const auto& [at, lookup] : plan.lookups) select_for(goal, proposal, {index, at}, 1);
    for (const auto& [at, write] : plan.writes) select_for(goal, proposal, {index, at}, 1);
  }
}

}  // namespace bpftrim
