#include <algorithm>

#include "passes/rules/rules.h"

// Peephole rules that are too long for enumeration to find: commuted operands that save a copy, CO-RE offsets as
// immediates, and 32-bit rotations.

namespace bpftrim {
namespace {

bool has_fixed_registers(const Insn& insn) {
  return insn.op == Op::Call || insn.op == Op::Exit || insn.op == Op::LoadPacket ||
         (insn.op == Op::Atomic && writes(insn) != 0);
}

void rename_reads(Insn& insn, Reg from, Reg to) {
  if (insn.src == from) insn.src = to;
  if (insn.dst == from && (works_in_place(insn) || writes(insn) == 0)) insn.dst = to;
}

RegSet mentions(const View& view, Position at) { return view.typed().footprint(at).registers | writes(view[at]); }

/// The line before `at` in its block that starts the value which `reg` then holds.
std::optional<Position> start_of_value(const View& view, Position at, Reg reg) {
  for (Position before = at; before-- > view.block_at(at).body && at - before < kMaxReach;) {
    if ((mentions(view, before) & reg_bit(reg)) == 0) continue;
    if (has_fixed_registers(view[before])) break;
    if ((writes(view[before]) & reg_bit(reg)) != 0 && !works_in_place(view[before])) return before;
  }
  return std::nullopt;
}

/// Computes the operand of `operation` in `result`, applies `other` to it there, and drops the line `copy`.
bool work_in(StepAcceptor& acceptor, Position operation, Position copy, Reg result, Reg other) {
  const View& view = acceptor.view();
  const Reg operand = view[operation].src;
  const auto start = start_of_value(view, operation, operand);
  if (!start || operand == other || result == other) return false;
  Change change{std::min(*start, copy), std::max(operation, copy) + 1};
  for (Position at = change.begin; at < change.end; ++at) {
    Insn insn = view[at];
    if (at == operation) {
      insn = make_alu(insn.alu, insn.size, result, reg_operand(other));
    } else if (at == copy) {
      continue;
    } else if (at == *start) {
      insn.dst = result;
    } else if (const RegSet used = mentions(view, at);
               at > *start && at < operation && (used & reg_bit(operand)) != 0) {
      if (operand != result && (used & reg_bit(result)) != 0) return false;
      rename_reads(insn, operand, result);
    } else if ((used & reg_bit(result)) != 0 || (at > copy && (writes(insn) & reg_bit(other)) != 0)) {
      return false;
    }
    change.replacement.push_back(insn);
  }
  return !acceptor.substitute("commute", {change});
}

/// The lines from the first to the last of `lines`, with those replaced.
Change change_of(const View& view, const std::map<Position, Code>& lines) {
  Change change{lines.begin()->first, lines.rbegin()->first + 1};
  for (Position at = change.begin; at < change.end; ++at)
    std::ranges::copy(lines.contains(at) ? lines.at(at) : Code{view[at]}, std::back_inserter(change.replacement));
  return change;
}

/// A copy, and a shift of it by a constant.
struct Half {
  Position copy = 0;
  Position shift = 0;
};

std::optional<Half> half_before(const View& view, Position at, Reg reg) {
  const auto shift = last_write(view, at, reg);
  if (!shift || !only_computes(view[*shift]) || view[*shift].src != kNoReg) return std::nullopt;
  const auto copy = last_write(view, *shift, reg);
  if (!copy || !view[*copy].is(Alu::Mov) || view[*copy].src == kNoReg) return std::nullopt;
  return Half{*copy, *shift};
}

}  // namespace

bool commute_operands(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& insn = view[at];
  if (insn.op != Op::Alu || !is_commutative(insn.alu) || insn.src == kNoReg || insn.src == insn.dst) return false;
  if (view.liveness().after(at).has(insn.src)) return false;
  const Block& block = view.block_at(at);

  // a = x; a += t
  for (Position before = at; before-- > block.body && at - before < kMaxReach;) {
    if ((mentions(view, before) & reg_bit(insn.dst)) == 0) continue;
    if (view[before].is_copy() && view[before].dst == insn.dst &&
        work_in(acceptor, at, before, insn.dst, view[before].src))
      return true;
    break;
  }
  // a += t; b = a
  for (Position after = at + 1; after < std::min(block.end, at + kMaxReach); ++after) {
    if ((mentions(view, after) & reg_bit(insn.dst)) == 0) continue;
    return view[after].is_copy() && view[after].src == insn.dst && !view.liveness().after(after).has(insn.dst) &&
           work_in(acceptor, at, after, view[after].dst, insn.dst);
  }
  return false;
}

bool add_offset_directly(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& sum = view[at];
  if (!sum.is(Alu::Add) || sum.src == kNoReg || view.liveness().after(at).has(sum.src)) return false;
  const auto move = last_write(view, at, sum.src);
  if (!move || !view[*move].is(Alu::Mov) || view[*move].ref == kNoRef || view[*move].size != sum.size) return false;
  Insn direct = view[*move];
  direct.alu = Alu::Add;
  direct.dst = sum.dst;
  return !acceptor.substitute("core-offset", {change_of(view, {{*move, {}}, {at, {direct}}})});
}

// Shifted left as 64 bits, a 32-bit word has one part of its rotation in each half. The parts share no bit, so they
// can be added, subtracted or combined one after the other.
bool split_rotation(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& user = view[at];
  if (!(user.is(Alu::Add) || user.is(Alu::Sub) || user.is(Alu::Xor)) || user.src == kNoReg) return false;
  // The chain of dependent instructions gets longer, which the cost model does not see.
  if (acceptor.objective().goal() != Goal::Size) return false;
  const Live after = view.liveness().after(at);
  if (after.has(user.src) || (user.size == 8 && after.bits[user.dst] > size_mask(4))) return false;
  const auto both = last_write(view, at, user.src);
  if (!both || !view[*both].is(Alu::Or) || view[*both].src == kNoReg) return false;
  const auto kept = half_before(view, *both, user.src);
  const auto dropped = half_before(view, *both, view[*both].src);
  if (!kept || !dropped || view[kept->copy].src != view[dropped->copy].src) return false;
  const bool keeps_left = view[kept->shift].is(Alu::Lsh);
  const Insn& left = view[keeps_left ? kept->shift : dropped->shift];
  const Insn& right = view[keeps_left ? dropped->shift : kept->shift];
  if (!left.is(Alu::Lsh) || !right.is(Alu::Rsh) || left.imm + right.imm != 32) return false;
  const std::map<Position, Code> lines{
      {kept->copy, {make_alu(Alu::Mov, 4, user.src, reg_operand(view[kept->copy].src))}},
      {kept->shift, {make_alu(Alu::Lsh, 8, user.src, imm_operand(left.imm))}},
      {dropped->copy, {}},
      {dropped->shift, {}},
      {*both, {}},
      {at, {user, make_alu(Alu::Rsh, 8, user.src, imm_operand(32)), user}}};
  return acceptor.is_new("rotation", at) && !acceptor.substitute("rotation", {change_of(view, lines)});
}

}  // namespace bpftrim
