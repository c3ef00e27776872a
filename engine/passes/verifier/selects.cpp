// A branch around a few lines makes two paths, and a verifier may walk far on the second before it meets a checkpoint.
// Arithmetic makes one. The sign of a difference gives a mask that is all ones where the branch would jump:
//
//       if r2 > r1 goto L1               r3 = r1;  r3 -= r2;  r3 s>>= 63
//       r7 = r8                          r7 -= r8; r7 &= r3;  r7 += r8
//   L1:

#include <algorithm>
#include <bit>

#include "passes/verifier/proposers.h"

namespace bpftrim {
namespace {

/// Whether the difference of two such numbers has the sign of their order, also as the branch compares them.
bool is_small(const Value& value, const Insn& branch) {
  const bool is_signed = branch.cond >= Cond::Sgt && branch.cond <= Cond::Sle;
  const std::uint64_t most = branch.size == 8 ? size_mask(7) : size_mask(4) >> (is_signed ? 1 : 0);
  return value.nature == Nature::Number && value.number.umax <= most;
}

/// Leaves in the top bit of `mask` whether the branch jumps.
std::optional<Code> sign_of_jump(const Insn& branch, const Evaluator& known, Reg mask) {
  const Operand dst = reg_operand(branch.dst);
  const Operand other{branch.src, static_cast<std::int32_t>(branch.imm)};
  const auto apply = [&](Alu alu, Operand operand) { return make_alu(alu, 8, mask, operand); };
  const bool is_negative = branch.cond == Cond::Slt && branch.imm == 0;
  if (branch.src == kNoReg && (is_negative || (branch.cond == Cond::Sgt && branch.imm == -1))) {
    Code lines{apply(Alu::Mov, dst)};
    if (branch.size == 4) lines.push_back(apply(Alu::Lsh, imm_operand(32)));
    if (!is_negative) lines.push_back(apply(Alu::Xor, imm_operand(-1)));
    return lines;
  }
  const bool is_equality = branch.cond == Cond::Eq || branch.cond == Cond::Ne || branch.cond == Cond::Set;
  const bool are_small = is_small(known.state().regs[branch.dst], branch) && is_small(known.operand(branch), branch);
  if (is_equality && (are_small || branch.size == 4)) {
    Code lines{make_alu(Alu::Mov, branch.size, mask, dst)};
    if (branch.src != kNoReg || branch.imm != 0)
      lines.push_back(make_alu(branch.cond == Cond::Set ? Alu::And : Alu::Xor, branch.size, mask, other));
    lines.push_back(branch.cond == Cond::Eq ? apply(Alu::Add, imm_operand(-1)) : apply(Alu::Neg, {}));
    return lines;
  }
  if (!are_small) return std::nullopt;
  const auto is_any = [&](std::initializer_list<Cond> conds) { return std::ranges::count(conds, branch.cond) > 0; };
  const bool is_less = is_any({Cond::Lt, Cond::Le, Cond::Slt, Cond::Sle});
  Code lines{apply(Alu::Mov, is_less ? dst : other), apply(Alu::Sub, is_less ? other : dst)};
  if (is_any({Cond::Le, Cond::Ge, Cond::Sle, Cond::Sge})) lines.push_back(apply(Alu::Add, imm_operand(-1)));
  return lines;
}

/// The lines that leave `chosen` as it is under a mask of ones, and else as `side` does.
std::optional<Code> masked_side(const Code& side, const Value& before, Reg mask, Reg spare) {
  const Reg chosen = side.back().dst;
  const Insn& only = side.front();
  const auto apply = [&](Alu alu, Operand operand) { return make_alu(alu, 8, chosen, operand); };
  const std::optional<std::uint64_t> constant = side.size() == 1 ? constant_set_by(only) : std::nullopt;
  const auto is_short = [](std::uint64_t word) { return word < size_mask(4) / 2; };
  if (constant && is_short(*constant) && before.is_constant() && is_short(before.number.umin)) {
    const auto gap = static_cast<std::int64_t>(before.number.umin - *constant);
    Code lines{apply(Alu::Mov, imm_operand(gap)), apply(Alu::And, reg_operand(mask))};
    if (*constant != 0) lines.push_back(apply(Alu::Add, imm_operand(static_cast<std::int64_t>(*constant))));
    return lines;
  }
  if (constant == 0U) return Code{apply(Alu::And, reg_operand(mask))};
  Code lines;
  Operand other{only.src, static_cast<std::int32_t>(only.imm)};
  if (side.size() > 1 || !only.is(Alu::Mov) || only.size != 8) {
    if (spare == kNoReg) return std::nullopt;
    for (Insn insn : side) {
      if (insn.dst == chosen && works_in_place(insn) && std::ranges::count(lines, spare, &Insn::dst) == 0)
        lines.push_back(make_copy(spare, chosen));
      if (insn.src == chosen && std::ranges::count(lines, spare, &Insn::dst) > 0) insn.src = spare;
      if (insn.dst == chosen) insn.dst = spare;
      lines.push_back(insn);
    }
    other = reg_operand(spare);
  }
  lines.insert(lines.end(), {apply(Alu::Sub, other), apply(Alu::And, reg_operand(mask)), apply(Alu::Add, other)});
  return lines;
}

}  // namespace

Drafts select_without_branch(const SurveyedView& code, Position at) {
  const View& view = code.view;
  const std::optional<ShortBranch> window = short_branch_at(view, at);
  if (!window || window->end == at + 1 || code.lines[at].forks == 0 || is_placeholder(view[at])) return {};
  const Code side = view.lines(at + 1, window->end);
  const Reg chosen = side.back().dst;
  const Evaluator known = view.truth().at(at);
  RegSet read = reads(view[at]) | reg_bit(chosen);
  RegSet written = 0;
  for (const Insn& insn : side) {
    read |= reads(insn) & ~written;
    written |= writes(insn);
  }
  const RegSet live = view.liveness().before(window->end).registers();
  if ((written & live) != reg_bit(chosen)) return {};
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if ((read & reg_bit(reg)) != 0 && known.types().regs[reg].may_be(kind::kPointers & ~kind::kForeign)) return {};
  }
  const auto first_free = [&](RegSet taken) -> Reg {
    const int reg = std::countr_one<unsigned>(live | read | written | taken);
    return reg < kFramePointer ? reg : kNoReg;
  };
  const Reg mask = first_free(0);
  const Reg spare = first_free(reg_bit(mask));
  std::optional<Code> lines = mask == kNoReg ? std::nullopt : sign_of_jump(view[at], known, mask);
  const std::optional<Code> choice = lines ? masked_side(side, known.state().regs[chosen], mask, spare) : std::nullopt;
  if (!choice) return {};
  lines->push_back(make_alu(Alu::Arsh, 8, mask, imm_operand(63)));
  std::ranges::copy(*choice, std::back_inserter(*lines));

  Draft draft(view, "select");
  draft.replace(at, *lines);
  for (Position line = at + 1; line < window->end; ++line) draft.erase(line);
  draft.skip_cut(at + 1);
  draft.rely_on(at, read);
  draft.recompute(window->end, written);
  return {draft};
}

}  // namespace bpftrim
