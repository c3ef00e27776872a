// Basic block layout. Each block can have one other block follow it without a jump. To lay out a function is to match
// as many as can be, and a chain of branches that are turned round is a path that adds one pair to that matching.

#include <algorithm>

#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMaxTurns = 6;

bool is_label(const View& view, Position at, Label label) {
  return at < view.code().size() && view[at] == make_label(label);
}

bool starts_run(const View& view, const Block& block) {
  return block.begin > 0 && !view[block.begin - 1].falls_through();
}

Position end_of_run(const View& view, Position at) {
  while (view[at].falls_through()) ++at;
  return at + 1;
}

/// Whether a branch parts the end of a checked number's range from the rest, which a verifier may then find constant
/// too.
bool splits_off_constant(const View& view, Position at) {
  const Insn& insn = view[at];
  if (insn.op != Op::Branch || insn.cond < Cond::Gt || insn.cond > Cond::Sle ||
      (view.liveness().after(at).checked & reg_bit(insn.dst)) == 0)
    return false;
  return std::ranges::any_of(std::array{false, true}, [&](bool taken) {
    Evaluator walk = view.truth().at(at);
    return !walk.state().regs[insn.dst].is_constant() && walk.follow(insn, taken) &&
           walk.state().regs[insn.dst].is_constant();
  });
}

bool drop_idle_jump(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& insn = view[at];
  const bool has_twin = insn.op == Op::Branch && view[at + 1] == make_jump(insn.label);
  if (!has_twin && (insn.op == Op::MayGoto || !is_label(view, at + 1, insn.label))) return false;
  if (splits_off_constant(view, at)) return false;
  Draft draft(view, "idle-jump");
  draft.erase(at);
  if (has_twin) draft.skip_cut(at + 1);
  if (insn.op == Op::Branch) {
    draft.reroutes_from = view.block_at(at).body;
    draft.time_change = -acceptor.runs(at) * acceptor.time_of(insn);
  }
  return acceptor.land(draft);
}

/// `if c goto A; goto B; A:` becomes `if not c goto B`.
bool invert_branch(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Branch || view[at + 1].op != Op::Jump || !is_label(view, at + 2, view[at].label)) return false;
  const auto opposite = inverted(view[at], view[at + 1].label, acceptor.rules().isa);
  if (!opposite) return false;
  Draft draft(view, "invert-branch");
  draft.replace(at, {*opposite});
  draft.erase(at + 1);
  draft.skip_cut(at + 1);
  return acceptor.land(draft);
}

/// The blocks that a jump leads to, and that nothing falls into, take the jump's place.
bool pull_run(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Jump || !starts_run(view, view.target_of(at))) return false;
  const Position begin = view.target_of(at).begin;
  const Position end = end_of_run(view, begin);
  if (begin == at + 1) return drop_idle_jump(acceptor, at);
  return (at < begin || at >= end) && !acceptor.is_banned(at) && acceptor.land(BlockMove{begin, end, at + 1}) &&
         drop_idle_jump(acceptor, acceptor.moved(at));
}

/// Whether the opposite of a branch may be a shorter test: of a bit that is set, or against a constant that ISA v1
/// allows on one side only.
bool gains_by_turning(const StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& branch = view[at];
  const auto made = last_write(view, at, branch.dst);
  if (!made || view.liveness().after(at).has(branch.dst)) return false;
  if (branch.src != kNoReg) return acceptor.rules().isa < 2 && constant_set_by(view[*made]);
  return branch.cond == Cond::Eq && branch.imm == 0 && view[*made].is(Alu::And);
}

/// The branches to turn round so that nothing falls into the target of `at`.
std::optional<std::vector<Position>> turns_for(const StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  std::vector<Position> turns;
  if (view[at].op == Op::Branch) turns.push_back(at);
  for (const Block* target = &view.target_of(at); !starts_run(view, *target); target = &view.target_of(turns.back())) {
    if (target->begin == 0 || turns.size() == kMaxTurns || std::ranges::count(turns, target->begin - 1) > 0)
      return std::nullopt;
    turns.push_back(target->begin - 1);
    if (view[turns.back()].op != Op::Branch) return std::nullopt;
  }
  return turns;
}

bool pull_any(StepAcceptor& acceptor, Label label) {
  for (Position at = 0; at < acceptor.view().code().size(); ++at) {
    if (acceptor.view()[at] == make_jump(label) && pull_run(acceptor, at)) return true;
  }
  return false;
}

}  // namespace

bool straighten_jumps(StepAcceptor& acceptor, Position at) {
  if (!acceptor.view()[at].has_target()) return false;
  constexpr std::array kWays{drop_idle_jump, invert_branch, pull_run};
  return std::ranges::any_of(kWays, [&](Rule way) { return acceptor.attempt([&] { return way(acceptor, at); }); });
}

bool copy_exit(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Jump) return false;
  const Block& target = view.target_of(at);
  const bool sets_result = acceptor.objective().goal() == Goal::Latency && target.end - target.body == 2 &&
                           view[target.body].is(Alu::Mov) && view[target.body].ref == kNoRef;
  if (view[target.end - 1].op != Op::Exit || (target.end - target.body != 1 && !sets_result)) return false;
  Draft draft(view, "copy-exit");
  draft.replace(at, view.lines(target.body, target.end));
  draft.skip_cut(target.body);
  return acceptor.attempt(draft, StepAcceptor::TieBreak::Time);
}

bool improve_layout(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Jump && (view[at].op != Op::Branch || !gains_by_turning(acceptor, at))) return false;
  const auto turns = turns_for(acceptor, at);
  if (!turns || turns->empty()) return false;
  Draft draft(view, "turn-branches");
  std::vector<Label> pulled;
  if (view[at].op == Op::Jump) pulled.push_back(view[at].label);
  for (const Position turn : *turns) {
    const auto opposite = inverted(view[turn], draft.label_before(view.block_at(turn + 1).body), acceptor.rules().isa);
    if (!opposite) return false;
    draft.replace(turn, {*opposite, make_jump(view[turn].label)});
    pulled.push_back(view[turn].label);
  }
  return acceptor.is_new("layout", at, turns->size()) && acceptor.attempt([&] {
    return acceptor.land(draft) && std::ranges::all_of(pulled, [&](Label label) { return pull_any(acceptor, label); });
  });
}

}  // namespace bpftrim
