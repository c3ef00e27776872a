// Jump threading and branch folding. It follows an edge for as long as what is known on it decides the way. If it then
// stands where all that is live is as it was on the edge, the edge can go straight there:
//
//       r1 = 1                           if r7 == 129 goto L2
//       if r7 == 129 goto L1             ...
//       r1 = 0
//   L1: if r1 == 1 goto L2               once the flag is dead

#include <algorithm>

#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

constexpr int kMaxThreadedLines = 32;

struct Shortcut {
  Position landing = 0;
  /// The starts of the blocks on the way.
  std::vector<Position> passed;
  Places read;
  RegSet written = 0;
  double time = 0;
  bool passes_jump = false;
};

bool changes_nothing(const State& start, const State& now, RegSet registers) {
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    const Value& a = start.regs[reg];
    const Value& b = now.regs[reg];
    if ((registers & reg_bit(reg)) != 0 && !a.equals(b) && !(a.is_zero() && b.is_zero())) return false;
  }
  return true;
}

/// Runs one line, and gives the next if that is certain.
std::optional<Position> step_over(const View& view, Position at, Evaluator& walk) {
  const Insn& insn = view[at];
  const Footprint& footprint = view.typed().footprint(at);
  if (insn.op == Op::Jump) return view.target_of(at).body;
  if (insn.op == Op::Branch) {
    Evaluator jumping = walk;
    const bool may_jump = jumping.follow(insn, true);
    if (may_jump == walk.follow(insn, false)) return std::nullopt;
    if (may_jump) walk = std::move(jumping);
    if (may_jump) return view.target_of(at).body;
  } else if (only_computes(insn) || (insn.op == Op::Load && footprint.space == Space::Stack)) {
    walk.run(insn, footprint);
  } else {
    return std::nullopt;
  }
  return view[at + 1].op == Op::Label ? at + 2 : at + 1;
}

std::optional<Shortcut> longest_shortcut(const StepAcceptor& acceptor, Edge edge) {
  const View& view = acceptor.view();
  const Evaluator start = state_on(view, edge);
  Evaluator walk = start;
  Shortcut way{.landing = destination_of(view, edge).body};
  add_registers(way.read, reads(view[edge.last]));
  std::optional<Shortcut> best;
  for (int lines = 0; lines < kMaxThreadedLines; ++lines) {
    const Position at = way.landing;
    if (&view.block_at(at) == &view.block_at(edge.last)) break;
    if (view.block_at(at).body == at) way.passed.push_back(at);
    const std::optional<Position> next = step_over(view, at, walk);
    if (!next || std::ranges::count(way.passed, *next) > 0) break;
    add_registers(way.read, reads(view[at]) & ~way.written);
    if (view[at].op == Op::Load) way.read.insert(view.typed().footprint(at).place());
    way.written |= writes(view[at]);
    way.time += acceptor.time_of(view[at]);
    way.passes_jump |= view[at].has_target();
    way.landing = *next;
    if (changes_nothing(start.state(), walk.state(), way.written & view.liveness().before(*next).registers()))
      best = way;
  }
  return best;
}

bool thread_edge(StepAcceptor& acceptor, Edge edge) {
  const View& view = acceptor.view();
  const Block& first = destination_of(view, edge);
  // With one way in, the block's own rules see all that this could. A jump is passed by whoever jumps to it.
  if (first.predecessors.size() < 2 && (!edge.is_taken || view[first.body].op != Op::Jump)) return false;
  if (!edge.is_taken && view[first.body].op == Op::Jump) return false;
  std::optional<Shortcut> way = longest_shortcut(acceptor, edge);
  if (!way || (!edge.is_taken && !way->passes_jump)) return false;

  Draft draft(view, "thread-jump");
  draft.redirect(edge, draft.label_before(way->landing));
  for (const Position cut : way->passed) draft.skip_cut(cut);
  add_registers(way->read, way->written & view.liveness().before(way->landing).registers());
  draft.rely_on(edge.last, way->read);
  draft.recompute(way->landing, way->written);
  draft.reroutes_from = edge.last;
  const double runs = acceptor.runs(edge.last) / (view[edge.last].is_conditional() ? 2 : 1);
  draft.time_change = runs * ((edge.is_taken ? 0 : acceptor.time_of(make_jump(0))) - way->time);
  const auto opening = [&] {
    for (const Place place : way->read) {
      if (!place.is_register() || view.liveness().before(way->landing).has(place.reg)) continue;
      for (const Position definition : definitions_reaching(view, {edge.last}, place.reg)) acceptor.look_at(definition);
    }
    return acceptor.land(draft);
  };
  return acceptor.is_new("thread", edge.last, way->passed.size() * 2 + (edge.is_taken ? 1 : 0)) &&
         acceptor.attempt(opening, way->passes_jump ? StepAcceptor::TieBreak::Time : StepAcceptor::TieBreak::None);
}

}  // namespace

bool fold_branch(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Branch) return false;
  Evaluator walk = view.truth().at(at);
  const std::optional<Position> next = step_over(view, at, walk);
  if (!next) return false;
  const bool jumps = *next == view.target_of(at).body;
  Draft draft(view, "fold-branch");
  draft.replace(at, jumps ? Code{make_jump(view[at].label)} : Code{});
  draft.rely_on(at, reads(view[at]));
  draft.reroutes_from = at;
  draft.time_change = acceptor.runs(at) * ((jumps ? acceptor.time_of(make_jump(0)) : 0) - acceptor.time_of(view[at]));
  return acceptor.is_new("fold", at) && acceptor.attempt(draft);
}

bool thread_jumps(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (at + 1 != view.block_at(at).end || view[at].op == Op::MayGoto) return false;
  return (view[at].has_target() && thread_edge(acceptor, {at, true})) ||
         (view[at].falls_through() && thread_edge(acceptor, {at, false}));
}

}  // namespace bpftrim
