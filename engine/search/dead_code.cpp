#include <algorithm>

#include "search/directed.h"

namespace bpftrim {
namespace {

bool is_dead(const Insn& insn, const Footprint& footprint, const Live& after, const Rules& rules) {
  if (insn.op == Op::Store && footprint.space == Space::Stack) return (after.stack & footprint.place().bytes()).none();
  return is_pure(insn, footprint, rules) && !after.has(insn.dst);
}

}  // namespace

bool clear_dead_code(Gate& gate) {
  const View& view = gate.view();
  Draft draft(view, "dead-code");
  bool found = false;
  for (const Block& block : view.graph().blocks()) {
    Live live = view.liveness().after(block.end - 1);
    for (Position at = block.end; at-- > block.body;) {
      if (is_dead(view[at], view.typed().footprint(at), live, gate.rules()) && !gate.is_banned(at)) {
        draft.erase(at);
        found = true;
      } else {
        live.step_back(view[at], view.typed().footprint(at));
      }
    }
  }
  return found && gate.land(draft);
}

bool remove_dead_code(Gate& gate, Position at) {
  const View& view = gate.view();
  Live live = view.liveness().after(at);
  if (!is_dead(view[at], view.typed().footprint(at), live, gate.options().rules)) return false;

  // All that is dead in the block up to here goes in one step, including what only this instruction used.
  Position first = at;
  std::vector<Position> kept;
  for (Position before = at; before-- > view.block_at(at).body;) {
    if (is_dead(view[before], view.typed().footprint(before), live, gate.options().rules)) {
      first = before;
    } else {
      kept.push_back(before);
      live.step_back(view[before], view.typed().footprint(before));
    }
  }
  Gate::Change change{first, at + 1};
  std::ranges::reverse(kept);
  for (const Position line : kept) {
    if (line > first) change.replacement.push_back(view[line]);
  }
  return !gate.substitute("dead-code", {change}) || (first != at && !gate.substitute("dead-code", {{at, at + 1}}));
}

bool remove_repeated_context_load(Gate& gate, Position at) {
  const View& view = gate.view();
  const Insn& load = view[at];
  if (load.op != Op::Load || view.typed().footprint(at).space != Space::Context || load.dst == load.src) return false;
  for (Position before = at; before-- > 0 && view[before].op != Op::Label && view[before].falls_through();) {
    if (view[before] == load) return !gate.substitute("repeated-load", {{before, at + 1, view.lines(before, at)}});
    if ((writes(view[before]) & (reg_bit(load.dst) | reg_bit(load.src))) != 0) break;
  }
  return false;
}

}  // namespace bpftrim
