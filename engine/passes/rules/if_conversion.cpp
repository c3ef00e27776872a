// If-conversion: a branch around a few instructions becomes straight-line code. The window holds the instructions that
// lead up to the branch, the branch, and its one side.

#include <algorithm>

#include "passes/rules/rules.h"
#include "support/random.h"

namespace bpftrim {
namespace {

constexpr int kTests = 96;

RegisterMachine any_input(const State& state, Random& random) {
  RegisterMachine machine;
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    const Number& number = state.regs[reg].number;
    const std::uint64_t word = number.bits.value | (random.word() >> random.below(64) & number.bits.unknown);
    machine.regs[reg] = number.contains(word) && !random.one_in(8) ? word : number.umin;
  }
  return machine;
}

/// Whether tests find that straight code does as the window does. They must go both ways.
bool passes_tests(const View& view, const ShortBranch& window, CodeView candidate) {
  const State state = view.truth().at(window.begin).state();
  const Live& live = view.liveness().before(window.end);
  Random random(window.branch);
  std::array<bool, 2> went{};
  for (int test = 0; test < kTests; ++test) {
    RegisterMachine before = any_input(state, random);
    RegisterMachine after = before;
    bool jumped = false;
    for (Position at = window.begin; at < window.end && !jumped; ++at) jumped = before.run(view[at]);
    went.at(jumped ? 1 : 0) = true;
    for (const Insn& insn : candidate) after.run(insn);
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (((before.regs[reg] ^ after.regs[reg]) & live.bits[reg]) != 0) return false;
    }
  }
  return went[0] && went[1];
}

/// Puts `lines` in place of the branch and its side.
bool land_in_place(StepAcceptor& acceptor, const ShortBranch& window, std::string_view name, const Code& lines) {
  const View& view = acceptor.view();
  Draft draft(view, name);
  RegSet read = 0;
  RegSet written = 0;
  double time = 0;
  for (Position at = window.begin; at < window.end; ++at) {
    read |= reads(view[at]);
    written |= at > window.branch ? writes(view[at]) : 0;
    if (at >= window.branch) draft.erase(at);
    if (at >= window.branch) time -= acceptor.time_of(view[at]) / (at > window.branch ? 2 : 1);
  }
  for (const Insn& insn : lines) {
    written |= writes(insn);
    time += acceptor.time_of(insn);
  }
  draft.replace(window.branch, lines);
  draft.skip_cut(window.branch + 1);
  draft.rely_on(window.begin, read | written);
  draft.recompute(window.end, written);
  draft.reroutes_from = window.begin;
  draft.time_change = acceptor.runs(window.branch) * time;
  return acceptor.is_new(name, window.branch, lines.size()) && acceptor.attempt([&] {
    for (Position at = window.begin; at < window.branch; ++at) acceptor.look_at(at);
    return acceptor.land(draft);
  });
}

bool try_straight(StepAcceptor& acceptor, const ShortBranch& window, const Code& lines) {
  Code whole = acceptor.view().lines(window.begin, window.branch);
  std::ranges::copy(lines, std::back_inserter(whole));
  return passes_tests(acceptor.view(), window, whole) && land_in_place(acceptor, window, "branchless", lines);
}

/// Where the tested register has one unknown bit, a choice between constants is a shift of that bit.
bool compute_choice(StepAcceptor& acceptor, const ShortBranch& window, const State& state, std::uint64_t jumping) {
  const View& view = acceptor.view();
  const Reg tested = view[window.branch].dst;
  const Reg chosen = view[window.branch + 1].dst;
  const KnownBits bits = state.regs[tested].number.bits;
  if (bits.value != 0 || !std::has_single_bit(bits.unknown)) return false;
  std::uint64_t if_clear = jumping;
  std::uint64_t if_set = *constant_set_by(view[window.branch + 1]);
  if (!RegisterMachine{}.run(view[window.branch])) std::swap(if_clear, if_set);
  if (!std::has_single_bit(if_clear ^ if_set) || if_clear > size_mask(2)) return false;
  const int shift = std::countr_zero(if_clear ^ if_set) - std::countr_zero(bits.unknown);
  Code lines{make_copy(chosen, tested)};
  if (shift != 0) lines.push_back(make_alu(shift > 0 ? Alu::Lsh : Alu::Rsh, 8, chosen, imm_operand(std::abs(shift))));
  if (if_clear != 0) lines.push_back(make_alu(Alu::Xor, 8, chosen, imm_operand(if_clear)));
  return try_straight(acceptor, window, lines);
}

/// `x = 1; if s != 0 goto L; x = 0; L:` can leave `s` itself in x where it is 0.
bool choose_tested(StepAcceptor& acceptor, const ShortBranch& window, std::uint64_t jumping) {
  const View& view = acceptor.view();
  Insn branch = view[window.branch];
  const Insn& side = view[window.branch + 1];
  const std::uint64_t kept = branch.cond == Cond::Eq ? jumping : *constant_set_by(side);
  const std::uint64_t other = branch.cond == Cond::Eq ? *constant_set_by(side) : jumping;
  if ((branch.cond != Cond::Eq && branch.cond != Cond::Ne) || branch.src != kNoReg || branch.dst == side.dst)
    return false;
  if (static_cast<std::uint64_t>(branch.imm) != kept) return false;
  branch.cond = Cond::Eq;
  return land_in_place(acceptor, window, "choice",
                       {make_copy(side.dst, branch.dst), branch, set_constant(side.dst, other)});
}

}  // namespace

bool simplify_short_branch(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const std::optional<ShortBranch> window = short_branch_at(view, at);
  if (!window || window->end == at + 1) return false;
  const State state = view.truth().at(at).state();
  if (state.regs[view[at].dst].nature != Nature::Number) return false;
  if (try_straight(acceptor, *window, {}) || try_straight(acceptor, *window, view.lines(at + 1, window->end)))
    return true;
  const Value& before = state.regs[view[at + 1].dst];
  if (window->end != at + 2 || !constant_set_by(view[at + 1]) || !before.is_constant()) return false;
  return compute_choice(acceptor, *window, state, before.number.umin) ||
         choose_tested(acceptor, *window, before.number.umin);
}

}  // namespace bpftrim
