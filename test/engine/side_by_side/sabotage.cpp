#include "side_by_side/sabotage.h"

#include <algorithm>

namespace bpftrim {
namespace {

/// Labels are numbered afresh when an object is read, so the targets of jumps do not count.
bool is_same(Insn a, Insn b) {
  a.label = b.label;
  return a == b;
}

CodeView body_of(const Code& code, const Block& block) {
  return CodeView(code).subspan(block.body, block.end - block.body);
}

/// The verifier refuses code that nothing leads to.
Code reachable_part(const Code& code) {
  const FlowGraph graph(code);
  Code kept;
  for (const Block& block : graph.blocks()) {
    for (Position at = block.begin; block.rank && at < block.end; ++at) kept.push_back(code[at]);
  }
  return kept;
}

Code with_inserted(Code code, Position at, Code more) {
  for (Insn& insn : more) insn.origin = code[at].origin;
  code.insert(code.begin() + static_cast<std::ptrdiff_t>(at), more.begin(), more.end());
  return code;
}

}  // namespace

std::vector<Position> changed_blocks(const Code& original, const Code& result) {
  const FlowGraph before(original);
  const FlowGraph after(result);
  std::vector<Position> places;
  for (const Block& block : after.blocks()) {
    const auto is_copy = [&](const Block& old) {
      return std::ranges::equal(body_of(original, old), body_of(result, block), is_same);
    };
    if (block.body < block.end && std::ranges::none_of(before.blocks(), is_copy)) places.push_back(block.body);
  }
  return places;
}

std::vector<Position> changed_instructions(const Code& original, const Code& result) {
  std::vector<Position> places;
  for (Position at = 0; at < result.size(); ++at) {
    if (std::ranges::none_of(original, [&](const Insn& old) { return is_same(old, result[at]); })) places.push_back(at);
  }
  return places;
}

Code with_trap(const Code& code, Position at) {
  return reachable_part(with_inserted(code, at, {make_alu(Alu::Mov, 8, 0, imm_operand(kTrapResult)), make_exit()}));
}

std::optional<Code> with_fault(const Code& code, Position at) {
  constexpr std::int64_t kWrongBits = 0x01010101;
  Code faulty = code;
  Insn& insn = faulty[at];
  if (insn.op == Op::Branch && insn.cond != Cond::Set) {
    insn.cond = negated(insn.cond);
  } else if (insn.op == Op::Store && insn.src == kNoReg) {
    insn.imm ^= kWrongBits;
  } else if (insn.op == Op::Alu || insn.op == Op::Load || insn.op == Op::Swap) {
    return with_inserted(code, at + 1, {make_alu(Alu::Xor, 8, insn.dst, imm_operand(kWrongBits))});
  } else if (insn.op == Op::Store || insn.op == Op::Atomic) {
    return with_inserted(code, at, {make_alu(Alu::Xor, 8, insn.src, imm_operand(kWrongBits))});
  } else {
    return std::nullopt;
  }
  return faulty;
}

}  // namespace bpftrim
