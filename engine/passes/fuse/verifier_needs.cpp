#include <algorithm>

#include "passes/fuse/shortcuts.h"

namespace bpftrim {

void EdgeFacts::join(const EdgeFacts& other) {
  facts.join(other.facts);
  readable = std::min(readable, other.readable);
  std::erase_if(evident, [&](Place place) { return !other.evident.contains(place); });
}

std::optional<VerifierNeeds::BoundsCheck> VerifierNeeds::bounds_check(const InputFacts& facts, const Insn& branch,
                                                                      bool taken) const {
  if (branch.op != Op::Branch || branch.src == kNoReg || branch.size != 8 || branch.cond < Cond::Gt ||
      branch.cond > Cond::Le)
    return std::nullopt;
  const bool end_is_left = facts.value({branch.dst}) == model_.packet_end();
  if (!end_is_left && facts.value({branch.src}) != model_.packet_end()) return std::nullopt;
  Cond cond = end_is_left ? mirrored(branch.cond) : branch.cond;
  if (!taken) cond = negated(cond);
  BoundsCheck check{.is_passed = cond == Cond::Le || cond == Cond::Lt};
  if (const std::optional<Term> pointer = facts.value({end_is_left ? branch.src : branch.dst})) {
    const auto [base, offset] = model_.terms().split_sum(*pointer);
    if (base == model_.packet_start() && offset > 0 && offset <= UINT16_MAX)
      check.bytes = offset + (cond == Cond::Lt ? 1 : 0);
  }
  return check;
}

bool VerifierNeeds::needs_branch(const EdgeFacts& state, Position at, bool taken, Position next) {
  const Insn& branch = code_[at];
  if (const auto check = bounds_check(state.facts, branch, taken)) {
    const bool is_known = check->bytes && check->bytes <= state.readable;
    relied_on_held_pointer_ |= check->is_passed && is_known;
    return check->is_passed && !is_known;
  }
  // A comparison bounds its operands and their copies, which matters only if those are used again.
  const Live& live = liveness_.before(next);
  return std::ranges::any_of(std::array{branch.dst, branch.src}, [&](Reg reg) {
    const std::optional<Term> operand = reg == kNoReg ? std::nullopt : state.facts.value({reg});
    if (!operand || state.evident.contains({reg})) return false;
    if (*operand == model_.packet_start() && branch.src == kNoReg) return false;
    return std::ranges::any_of(state.facts.values, [&](const auto& entry) {
      return is_live(live, entry.first) &&
             model_.terms().split_sum(entry.second).first == model_.terms().split_sum(*operand).first;
    });
  });
}

bool VerifierNeeds::pass(EdgeFacts& state, Position at) {
  const Insn& insn = code_[at];
  const Footprint& footprint = code_.footprint(at);
  const auto is_evident = [&](Reg reg) { return (reads(insn) & reg_bit(reg)) == 0 || state.evident.contains({reg}); };
  const bool is_tracked = insn.op == Op::Alu && insn.alu != Alu::Neg && !is_division(insn.alu) &&
                          (insn.alu == Alu::Mov || !is_move(insn.alu));
  const bool is_whole_slot = footprint.space == Space::Stack && insn.size == 8;
  std::optional<Place> shown;
  if (is_whole_slot && insn.op == Op::Store) {
    if (insn.src != kNoReg && is_evident(insn.src)) shown = footprint.place();
  } else if (is_whole_slot ? state.evident.contains(footprint.place())
                           : (is_tracked || insn.op == Op::LoadImm) && is_evident(insn.dst) && is_evident(insn.src)) {
    shown = Place{insn.dst};
  }
  // Most verifiers forget what a helper's buffer held, even if the helper only reads it.
  StackSet lost;
  for (const StackSpan& span : footprint.spans()) {
    if (insn.op != Op::Load && !span.is_precaution) lost |= span.bytes();
  }
  std::erase_if(state.evident,
                [&](Place place) { return (writes(insn) & reg_bit(place.reg)) != 0 || (lost & place.bytes()).any(); });
  const bool may_move_packet = model_.run(state.facts, at);
  if (shown && state.facts.value(*shown)) state.evident.insert(*shown);
  return may_move_packet;
}

void VerifierNeeds::pass_branch(EdgeFacts& state, Position at, bool taken) {
  const auto check = bounds_check(state.facts, code_[at], taken);
  if (check && check->is_passed && state.readable) state.readable = std::max(state.readable, check->bytes);
  model_.assume(state.facts, code_[at], taken);
}

}  // namespace bpftrim
