#include <algorithm>

#include "passes/rules/rules.h"

// Dead code and dead store elimination, by liveness, and the removal of a repeated load from the context.

namespace bpftrim {
namespace {

bool is_dead(const Insn& insn, const Footprint& footprint, const Live& after, const Rules& rules) {
  if (insn.op == Op::Store && footprint.space == Space::Stack) return (after.stack & footprint.place().bytes()).none();
  return is_pure(insn, footprint, rules) && !after.has(insn.dst);
}

}  // namespace

bool clear_dead_code(StepAcceptor& acceptor) {
  const View& view = acceptor.view();
  Draft draft(view, "dead-code");
  bool found = false;
  const Segments& segments = view.typed().segments();
  for (SegmentId id = 0; id < segments.size(); ++id) {
    if (!acceptor.has_stirred(id)) continue;
    Live live = view.liveness().after(segments[id].end - 1);
    for (Position at = segments[id].end; at-- > segments[id].begin;) {
      if (is_dead(view[at], view.typed().footprint(at), live, acceptor.rules()) && !acceptor.is_banned(at)) {
        draft.erase(at);
        found = true;
      } else {
        live.step_back(view[at], view.typed().footprint(at));
      }
    }
  }
  return found && acceptor.land(draft);
}

bool remove_dead_code(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (!is_dead(view[at], view.typed().footprint(at), view.liveness().after(at), acceptor.rules())) return false;
  Live live = view.liveness().after(at);

  // All that is dead in the block shortly before goes in one step, including what only this instruction used.
  Position first = at;
  std::vector<Position> kept;
  for (Position before = at; before-- > view.block_at(at).body && at - before < kMaxReach;) {
    if (is_dead(view[before], view.typed().footprint(before), live, acceptor.options().rules)) {
      first = before;
    } else {
      kept.push_back(before);
      live.step_back(view[before], view.typed().footprint(before));
    }
  }
  Change change{first, at + 1};
  std::ranges::reverse(kept);
  for (const Position line : kept) {
    if (line > first) change.replacement.push_back(view[line]);
  }
  return !acceptor.substitute("dead-code", {change}) ||
         (first != at && !acceptor.substitute("dead-code", {{at, at + 1}}));
}

bool remove_repeated_context_load(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& load = view[at];
  if (load.op != Op::Load || view.typed().footprint(at).space != Space::Context || load.dst == load.src) return false;
  for (Position before = at; before-- > 0 && view[before].op != Op::Label && view[before].falls_through();) {
    if (at - before > kMaxReach) break;
    if (view[before] == load) return !acceptor.substitute("repeated-load", {{before, at + 1, view.lines(before, at)}});
    if ((writes(view[before]) & (reg_bit(load.dst) | reg_bit(load.src))) != 0) break;
  }
  return false;
}

}  // namespace bpftrim
