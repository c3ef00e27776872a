#include "passes/calls/site.h"

#include "proof/step/safety.h"

namespace bpftrim {

bool CallSite::land(Draft& draft, double picoseconds) {
  draft.time_change = -picoseconds * view.cost().runs[view.graph().block_at(at)];
  return acceptor.land(draft);
}

bool CallSite::land_instead(Draft& draft, Code lines, double picoseconds) {
  Taint written{.registers = reg_bit(0)};
  for (const StackSpan& span : view.typed().footprint(at).spans()) {
    if (span.use != StackSpan::Use::Read) written.stack |= span.bytes();
  }
  draft.replace(at, std::move(lines));
  if (at > 0) draft.certificate[at];
  draft.recompute(at + 1, written.registers);
  draft.recompute_stack(at + 1, written.stack);
  return land(draft, picoseconds);
}

Code remade(Reg reg, Type type) {
  if (type.kinds == kind::kMap) return {{.op = Op::LoadImm, .dst = reg, .ref = static_cast<RefId>(type.value)}};
  if (type.kinds != kind::kStack) return {make_alu(Alu::Mov, 8, reg, imm_operand(type.value))};
  return {make_copy(reg, kFramePointer), make_alu(Alu::Add, 8, reg, imm_operand(type.value))};
}

std::set<Position> lines_between(const View& view, const std::set<Position>& starts, Position end) {
  std::set<Position> lines{end};
  for (std::vector<Position> pending{end}; !pending.empty();) {
    const Position at = pending.back();
    pending.pop_back();
    for (const Position before : lines_before(view, at)) {
      if (!starts.contains(before) && lines.insert(before).second) pending.push_back(before);
    }
  }
  return lines;
}

std::optional<Place> spare_slot(const View& view, const std::set<Position>& lines) {
  StackSet used;
  for (const Position at : lines) {
    used |= view.liveness().before(at).stack | view.liveness().after(at).stack;
    for (const StackSpan& span : view.typed().footprint(at).spans()) used |= span.bytes();
  }
  // A slot that nothing else ever uses cannot come to hold a part of a spill.
  StackSet ever_used = used;
  for (Position at = 0; at < view.code().size(); ++at) {
    for (const StackSpan& span : view.typed().footprint(at).spans()) ever_used |= span.bytes();
  }
  const int lowest = kStackSize - deepest_frame_for_calls(view.typed());
  for (const StackSet& taken : {ever_used, used}) {
    for (int begin = kStackSize - 8; begin >= lowest; begin -= 8) {
      if ((taken & stack_bytes(begin, 8)).none()) return Place::on_stack(begin, 8);
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
