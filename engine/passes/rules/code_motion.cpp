// Code motion: hoists instructions above a branch, or sinks them into the basic block that needs them.

#include <algorithm>

#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

constexpr Position kLookAhead = 8;
constexpr Position kMaxSpeculated = 3;

/// Whether a branch tells a verifier something about what a line reads, which it would not yet know above it.
bool learns_from(const View& view, Position branch, Position line) {
  const Insn& insn = view[line];
  const Footprint& footprint = view.typed().footprint(line);
  if (footprint.registers == 0) return false;
  const State state = view.truth().at(branch).state();
  const auto is_tested = [&](Place place) {
    const auto holds = [&](Reg reg) { return reg != kNoReg && state.regs[reg].id == state.read(place).id; };
    return holds(view[branch].dst) || holds(view[branch].src);
  };
  if (insn.op == Op::Load && footprint.space == Space::Stack) return is_tested(footprint.place());
  // A verifier that has followed a number from a caller or a callee may link it to what is no copy of it in general.
  const auto may_be_linked = [&](Reg reg) {
    return reg != kNoReg && state.regs[reg].depends_on_path && state.regs[reg].nature != Nature::Pointer;
  };
  const bool needs_bounds = only_computes(insn) && !insn.is_copy() &&
                            (view.liveness().after(line).checked & writes(insn)) != 0 &&
                            (may_be_linked(view[branch].dst) || may_be_linked(view[branch].src));
  return std::ranges::any_of(std::array{insn.dst, insn.src}, [&](Reg reg) {
    return (reads(insn) & reg_bit(reg)) != 0 && (is_tested({reg}) || (needs_bounds && may_be_linked(reg)));
  });
}

/// Whether a verifier accepts a line on the other side of a branch too, where its inputs may be unset or pointers.
bool is_harmless(const View& view, Position branch, Position line) {
  const Insn& insn = view[line];
  // The branch may be what keeps a divisor from being -1, on which some kernels trap.
  if ((insn.is(Alu::SDiv) || insn.is(Alu::SMod)) && insn.src != kNoReg) return false;
  const TypeState types = view.typed().types_at(branch);
  if (insn.op == Op::Load) {
    const Place place = view.typed().footprint(line).place();
    return (types.unset & place.bytes()).none() &&
           (place.size == 8 || !types.slots[place.begin / 8].may_be(kind::kPointers));
  }
  const Kinds refused = kind::kUnset | (insn.is_copy() ? 0 : kind::kPointers);
  const TypeState own = view.typed().types_at(line);
  return std::ranges::none_of(std::array{insn.dst, insn.src}, [&](Reg reg) {
    if ((reads(insn) & reg_bit(reg)) == 0) return false;
    return own.regs[reg].may_be(refused) || (!last_write(view, line, reg) && types.regs[reg].may_be(refused));
  });
}

/// The first few lines of a side that could run before the branch.
std::vector<Position> hoistable(const StepAcceptor& acceptor, Position branch, const Block& side) {
  const View& view = acceptor.view();
  std::vector<Position> found;
  for (Position at = side.body; at < std::min(side.end, side.body + kLookAhead); ++at) {
    const Insn& insn = view[at];
    bool is_free = (defines_destination(insn) || insn.op == Op::Store) && (writes(insn) & reads(view[branch])) == 0;
    for (Position other = side.body; is_free && other < at; ++other)
      is_free = are_independent(view, other, at, acceptor.rules());
    if (is_free) found.push_back(at);
  }
  return found;
}

bool hoist_common(StepAcceptor& acceptor, Position at, const Block& first, const Block& second) {
  const View& view = acceptor.view();
  const std::vector<Position> theirs = hoistable(acceptor, at, second);
  for (const Position a : hoistable(acceptor, at, first)) {
    for (const Position b : theirs) {
      Insn renamed = view[b];
      const Reg reg = view[a].dst;
      bool may_rename = defines_destination(renamed) && !works_in_place(renamed) && renamed.dst != reg &&
                        !view.liveness().before(second.body).has(reg);
      for (Position line = second.body; line < b; ++line) may_rename &= (writes(view[line]) & reg_bit(reg)) == 0;
      if (may_rename) renamed.dst = reg;
      if (renamed != view[a] || learns_from(view, at, a) || !acceptor.is_new("hoist", a, b - a)) continue;
      Draft draft(view, "hoist");
      draft.insert_before(at, Code{view[a]});
      draft.erase(a);
      draft.replace(b, may_rename ? Code{make_copy(view[b].dst, reg)} : Code{});
      draft.skip_cut(first.body);
      draft.skip_cut(second.body);
      if (acceptor.attempt(draft)) return true;
    }
  }
  return false;
}

/// A side that only sets registers which the other does not read needs no block, and so no jump.
bool hoist_side(StepAcceptor& acceptor, Position at, const Block& side, const Block& other) {
  const View& view = acceptor.view();
  const bool jumps = view[side.end - 1].op == Op::Jump;
  const Position end = side.end - (jumps ? 1 : 0);
  if (end == side.body || end - side.body > kMaxSpeculated || (!jumps && view[side.begin - 1].falls_through()))
    return false;
  const RegSet needed = reads(view[at]) | view.liveness().before(other.body).registers();
  Draft draft(view, "hoist");
  for (Position line = side.body; line < end; ++line) {
    const bool is_reload = view[line].op == Op::Load && view.typed().footprint(line).space == Space::Stack;
    if (!(only_computes(view[line]) || is_reload) || (writes(view[line]) & needed) != 0) return false;
    if (!is_harmless(view, at, line) || learns_from(view, at, line)) return false;
    draft.erase(line);
  }
  draft.insert_before(at, view.lines(side.body, end));
  draft.skip_cut(side.body);
  return acceptor.is_new("hoist-side", side.body) && acceptor.attempt(draft);
}

}  // namespace

bool hoist(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Branch) return false;
  const Block& next = view.block_at(at + 1);
  const Block& taken = view.target_of(at);
  const auto is_own = [&](const Block& side) { return side.predecessors.size() == 1 && side.begin > 0; };
  return (is_own(next) && is_own(taken) &&
          (hoist_common(acceptor, at, next, taken) || hoist_common(acceptor, at, taken, next))) ||
         (is_own(taken) && hoist_side(acceptor, at, taken, next)) ||
         (is_own(next) && hoist_side(acceptor, at, next, taken));
}

bool sink(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& insn = view[at];
  const Position branch = view.block_at(at).end - 1;
  if (acceptor.objective().goal() != Goal::Latency || view[branch].op != Op::Branch) return false;
  if (!is_pure(insn, view.typed().footprint(at), acceptor.rules()) || (writes(insn) & reads(view[branch])) != 0)
    return false;
  for (Position other = at + 1; other < branch; ++other) {
    if (!are_independent(view, at, other, acceptor.rules())) return false;
  }
  const Block* side = &view.block_at(branch + 1);
  const Block* other = &view.target_of(branch);
  if (view.liveness().before(other->body).has(insn.dst)) std::swap(side, other);
  if (view.liveness().before(other->body).has(insn.dst) || side->predecessors.size() != 1 || side->begin == 0)
    return false;
  // A failed bounds check spoils the pointer that it used.
  if (view.typed().footprint(at).space == Space::Packet && (reads(view[branch]) & reads(insn)) != 0) return false;
  Draft draft(view, "sink");
  draft.erase(at);
  draft.insert_before(side->body, Code{insn});
  draft.skip_cut(side->body);
  draft.reroutes_from = view.block_at(at).body;
  return acceptor.is_new("sink", at) && acceptor.attempt(draft);
}

}  // namespace bpftrim
