// What a verifier does not know cannot keep its states apart. It gives up on a number that goes through a byte swap,
// even through the one that changes nothing and for which a JIT compiler emits no code:
//
//       r3 = le64 r3
//
// It then decides no branch by that number, and so relies on none of those that it came from.

#include "passes/verifier/proposers.h"

namespace bpftrim {
namespace {

bool holds_number(const View& view, Position at, Reg reg) {
  return reg < kFramePointer && view.typed().types_at(at).regs[reg].kinds == kind::kNumber;
}

Draft forgetting_before(const View& view, Position at, Reg reg) {
  Draft draft(view, "forget");
  draft.insert_before(at, Code{unchanged_swap(reg)});
  return draft;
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

Drafts forget_number(const SurveyedView& code, Position at) {
  const View& view = code.view;
  const Insn& insn = view[at];
  const LineSurvey& seen = code.lines[at];
  RegSet registers = 0;
  if (insn.op == Op::Branch && seen.visits > seen.pruned + seen.forks && insn.dst < kFramePointer &&
      seen.numbers.at(insn.dst).varies())
    registers |= reg_bit(insn.dst);
  if (insn.op == Op::Store && view.typed().footprint(at).space == Space::Stack && insn.src < kFramePointer &&
      seen.numbers.at(insn.src) != SeenRange{INT64_MIN, INT64_MAX})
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
