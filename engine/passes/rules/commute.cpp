#include <algorithm>

#include "passes/rules/rules.h"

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
  for (Position before = at; before-- > view.block_at(at).body;) {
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
  StepAcceptor::Change change{std::min(*start, copy), std::max(operation, copy) + 1};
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

}  // namespace

bool commute_operands(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& insn = view[at];
  if (insn.op != Op::Alu || !is_commutative(insn.alu) || insn.src == kNoReg || insn.src == insn.dst) return false;
  if (view.liveness().after(at).has(insn.src)) return false;
  const Block& block = view.block_at(at);

  // a = x; a += t
  for (Position before = at; before-- > block.body;) {
    if ((mentions(view, before) & reg_bit(insn.dst)) == 0) continue;
    if (view[before].is_copy() && view[before].dst == insn.dst &&
        work_in(acceptor, at, before, insn.dst, view[before].src))
      return true;
    break;
  }
  // a += t; b = a
  for (Position after = at + 1; after < block.end; ++after) {
    if ((mentions(view, after) & reg_bit(insn.dst)) == 0) continue;
    return view[after].is_copy() && view[after].src == insn.dst && !view.liveness().after(after).has(insn.dst) &&
           work_in(acceptor, at, after, view[after].dst, insn.dst);
  }
  return false;
}

}  // namespace bpftrim
