#include <algorithm>
#include <utility>

#include "bpf/loader_shapes.h"
#include "proof/specialize/survey.h"

// Once an address in its frame goes to a function, types take every later call and every unknown pointer to reach all
// of that frame. But many such functions only read what they are given, as a hash function does. Such an address is
// lent: the callee copies it, adds to it what is not negative, compares it and loads through it, and does nothing else
// with it. All that it can see then is the frame from that address up, which map_use.cpp counts as read.

namespace bpftrim {
namespace {

/// Steps the registers that hold the address over an instruction. Returns false if that does more with it.
bool only_borrows(const Insn& insn, const Footprint& footprint, RegSet& holders) {
  const RegSet used = footprint.registers & holders;
  const bool advances = insn.is(Alu::Add) && insn.size == 8 && insn.src == kNoReg && insn.imm >= 0;
  const bool loads = insn.op == Op::Load && insn.off >= 0;
  if (used != 0 && (may_be_patched(insn) || !(insn.is_copy() || advances || loads || insn.op == Op::Branch)))
    return false;
  holders &= ~writes(insn);
  if (used != 0 && insn.op == Op::Alu) holders |= reg_bit(insn.dst);
  return true;
}

bool only_borrows(const TypedCode& callee, Reg argument) {
  const FlowGraph& graph = callee.graph();
  std::vector<std::optional<RegSet>> heads(graph.blocks().size());
  heads[0] = reg_bit(argument);
  bool is_only_borrowed = true;
  graph.flow_forward(0, [&](BlockId id, auto again) {
    RegSet holders = *heads[id];
    for (Position at = graph[id].body; at < graph[id].end; ++at)
      is_only_borrowed &= only_borrows(callee[at], callee.footprint(at), holders);
    for (const BlockId successor : graph[id].successors()) {
      const RegSet joined = heads[successor].value_or(0) | holders;
      if (std::exchange(heads[successor], joined) != joined) again(successor);
    }
  });
  return is_only_borrowed;
}

/// The callee must find no further address there.
bool can_lend(const TypeState& types, Reg argument) {
  const Type address = types.regs[argument];
  if (!address.is_exact(kind::kStack) || address.value < -kStackSize || address.value > 0) return false;
  return std::ranges::none_of(std::span(types.slots).subspan((kStackSize + address.value) / 8),
                              [](Type slot) { return slot.may_be(kind::kStack); });
}

}  // namespace

std::map<RefId, RegSet> find_lent_arguments(const ObjectSurvey& survey, const TypedCode& caller) {
  std::map<RefId, RegSet> lent;
  std::map<RefId, RegSet> given_away;
  for (Position at = 0; at < caller.code().size(); ++at) {
    const Insn& call = caller[at];
    if (call.op != Op::Call || call.ref == kNoRef || !caller.is_reachable(at)) continue;
    const std::optional<std::size_t> index = caller.environment().reference(call.ref).static_function;
    if (!index) continue;
    const std::optional<TypedCode>& callee = survey.typed[*index];
    const TypeState types = caller.types_at(at);
    for (Reg reg = 1; reg <= kLastArgument; ++reg) {
      if (!types.regs[reg].may_be(kind::kStack)) continue;
      (callee && can_lend(types, reg) && only_borrows(*callee, reg) ? lent : given_away)[call.ref] |= reg_bit(reg);
    }
  }
  std::erase_if(lent, [&](const auto& each) { return given_away.contains(each.first); });
  return lent;
}

}  // namespace bpftrim
