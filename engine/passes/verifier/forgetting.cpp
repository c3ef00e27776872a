// What a verifier does not know cannot keep its states apart. It gives up on a number that goes through a byte swap,
// even through the one that changes nothing and for which a JIT compiler emits no code:
//
//       r3 = le64 r3
//
// It then decides no branch by that number, and so relies on none of those that it came from. An offset must keep a
// bound. The guard below makes the mask harmless with no invariant, and a verifier that knows the offset decides it:
//
//       if r3 > 511 goto L1
//       r3 = le64 r3
//       r3 &= 511
//   L1: r1 += r3

#include <algorithm>
#include <bit>
#include <set>

#include "passes/verifier/proposers.h"

namespace bpftrim {
namespace {

constexpr std::uint64_t kLargestForgottenOffset = 0xffff;
/// A walk that was given up has not seen every offset, so this many wider masks and larger bounds are tried too.
constexpr int kFurtherBounds = 3;

Insn unchanged_swap(Reg reg) { return make_swap(ByteOrder::Little, 8, reg); }

bool holds_number(const View& view, Position at, Reg reg) {
  return reg < kFramePointer && view.typed().types_at(at).regs[reg].kinds == kind::kNumber;
}

Draft forgetting_before(const View& view, Position at, Reg reg) {
  Draft draft(view, "forget");
  draft.insert_before(at, Code{unchanged_swap(reg)});
  return draft;
}

Draft forgetting_below(const View& view, Position at, Reg reg, std::uint64_t most, int isa) {
  Draft draft(view, "forget");
  const Label end = draft.new_label();
  const Operand bound = imm_operand(static_cast<std::int64_t>(most));
  Code lines{make_branch(Cond::Gt, 8, reg, bound, end), unchanged_swap(reg)};
  if (std::has_single_bit(most + 1) || isa < 2) {
    lines.front().imm = static_cast<std::int64_t>(std::bit_ceil(most + 1) - 1);
    lines.push_back(make_alu(Alu::And, 8, reg, imm_operand(lines.front().imm)));
  } else {
    // The verifier walks on with the range before it comes back for the constant, which that covers.
    const Label clamp = draft.new_label();
    lines.insert(lines.end(), {make_branch(Cond::Gt, 8, reg, bound, clamp), make_jump(end), make_label(clamp),
                               make_alu(Alu::Mov, 8, reg, bound)});
  }
  lines.push_back(make_label(end));
  draft.insert_before(at, lines);
  draft.rely_on(at, RegSet{0});
  draft.recompute(at + 1, reg_bit(reg) | writes(view[at]));
  return draft;
}

/// The bounds to try for a number that has been seen up to `seen`, the likeliest first.
std::vector<std::uint64_t> likely_bounds(const View& view, std::uint64_t seen) {
  std::set<std::uint64_t> compared;
  for (const Insn& insn : view.code()) {
    if (insn.op != Op::Branch || insn.src != kNoReg || insn.imm <= 0) continue;
    for (const std::uint64_t bound : {insn.imm - 1, insn.imm}) {
      if (bound >= seen) compared.insert(bound);
    }
  }
  std::vector<std::uint64_t> bounds;
  for (int wider = kFurtherBounds; wider >= 0; --wider) bounds.push_back((std::bit_ceil(seen + 1) << wider) - 1);
  std::copy_n(compared.begin(), std::min<std::size_t>(compared.size(), 2 * kFurtherBounds), std::back_inserter(bounds));
  if (!compared.contains(seen)) bounds.push_back(seen);
  std::erase_if(bounds, [](std::uint64_t bound) { return bound > kLargestForgottenOffset; });
  return bounds;
}

/// The store over its whole slot, if nothing reads the other bytes.
std::optional<Insn> over_whole_slot(const View& view, Position at) {
  const Footprint& footprint = view.typed().footprint(at);
  if (view[at].op != Op::Store || view[at].size == 8 || footprint.space != Space::Stack || may_be_patched(view[at]))
    return std::nullopt;
  const Place place = footprint.place();
  if (place.begin % 8 != 0 || (view.liveness().after(at).stack & stack_bytes(place.begin, 8) & ~place.bytes()).any())
    return std::nullopt;
  Insn store = view[at];
  store.size = 8;
  return store;
}

void widen_in(Draft& draft, const View& view, Position at, const Insn& store) {
  draft.replace(at, {store});
  draft.recompute_stack(at + 1, stack_bytes(view.typed().footprint(at).place().begin, 8));
}

}  // namespace

Drafts forget_offset(const SurveyedView& code, Position at) {
  const View& view = code.view;
  if (view.typed().footprint(at).bounded == 0) return {};
  Drafts drafts;
  const auto forget = [&](Reg reg, const std::optional<Number>& seen) {
    if (!seen || seen->is_constant() || seen->umax > kLargestForgottenOffset) return;
    for (const std::uint64_t bound : likely_bounds(view, seen->umax))
      drafts.push_back(forgetting_below(view, at, reg, bound, code.isa));
  };
  forget(view[at].src, code.lines[at].src);
  forget(view[at].dst, code.lines[at].dst);
  return drafts;
}

Drafts forget_number(const SurveyedView& code, Position at) {
  const View& view = code.view;
  const Insn& insn = view[at];
  const LineSurvey& seen = code.lines[at];
  RegSet registers = 0;
  if (insn.op == Op::Branch && seen.visits > seen.pruned + seen.forks && seen.dst && !seen.dst->is_constant())
    registers |= reg_bit(insn.dst);
  if (insn.op == Op::Store && view.typed().footprint(at).space == Space::Stack && seen.src && *seen.src != Number{})
    registers |= reg_bit(insn.src);
  if (insn.op == Op::Load && view.typed().footprint(at).space == Space::Stack && view[at + 1].op != Op::Label &&
      code.lines[at + 1].visits > 1 && holds_number(view, at + 1, insn.dst))
    return {forgetting_before(view, at + 1, insn.dst)};
  for (const auto& [obstacle, count] : seen.obstacles) {
    if (obstacle.cause == Obstacle::Cause::Number) registers |= reg_bit(obstacle.place.reg);
  }
  Drafts drafts;
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if ((registers & reg_bit(reg)) != 0 && holds_number(view, at, reg))
      drafts.push_back(forgetting_before(view, at, reg));
  }
  return drafts;
}

Drafts end_slot_life(const SurveyedView& code, Position at) {
  const View& view = code.view;
  const Footprint& footprint = view.typed().footprint(at);
  Drafts drafts;
  if (const std::optional<Insn> store = over_whole_slot(view, at)) {
    widen_in(drafts.emplace_back(view, "end-slot"), view, at, *store);
    // One narrow store on any path keeps the slot alive.
    Draft all(view, "end-slot");
    std::vector<Position> lines;
    for (Position other = 0; other < view.code().size(); ++other) {
      const std::optional<Insn> wide = over_whole_slot(view, other);
      if (!wide || view.typed().footprint(other).place().begin != footprint.place().begin) continue;
      widen_in(all, view, other, *wide);
      lines.push_back(other);
    }
    if (lines.size() > 1 && lines.front() == at) drafts.push_back(all);
    return drafts;
  }
  for (const StackSpan& span : footprint.spans()) {
    if (span.use != StackSpan::Use::Overwrite || (view[at].op == Op::Store && span.size == 8)) continue;
    const int begin = span.begin / 8 * 8;
    if ((view.liveness().before(at).stack & stack_bytes(begin, 8)).any()) continue;
    Draft& draft = drafts.emplace_back(view, "end-slot");
    draft.insert_before(at, Code{make_store(8, kFramePointer, static_cast<std::int16_t>(begin - kStackSize), {})});
    draft.recompute_stack(at + 1, stack_bytes(begin, 8));
  }
  return drafts;
}

}  // namespace bpftrim
