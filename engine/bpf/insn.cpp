#include "bpf/insn.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "support/hash.h"

namespace bpftrim {

Cond mirrored(Cond cond) {
  using enum Cond;
  constexpr std::array kMirrored{Eq, Ne, Lt, Le, Gt, Ge, Slt, Sle, Sgt, Sge, Set};
  return kMirrored.at(static_cast<std::size_t>(cond));
}

Cond negated(Cond cond) {
  using enum Cond;
  if (cond == Set) throw std::logic_error("a bit test has no opposite");
  constexpr std::array kNegated{Ne, Eq, Le, Lt, Ge, Gt, Sle, Slt, Sge, Sgt};
  return kNegated.at(static_cast<std::size_t>(cond));
}

RegSet reads(const Insn& insn) {
  switch (insn.op) {
    case Op::Alu: return reg_bit(insn.src) | (is_move(insn.alu) ? 0 : reg_bit(insn.dst));
    case Op::Load:
    case Op::Cast: return reg_bit(insn.src);
    case Op::Call:
    case Op::Swap:
    case Op::Store:
    case Op::Branch: return reg_bit(insn.dst) | reg_bit(insn.src);
    case Op::Atomic:
      return reg_bit(insn.dst) | reg_bit(insn.src) | (insn.imm == atomic_op::kCompareExchange ? reg_bit(0) : 0);
    case Op::LoadPacket: return reg_bit(6) | reg_bit(insn.src);
    case Op::Exit: return reg_bit(0);
    default: return 0;
  }
}

RegSet writes(const Insn& insn) {
  switch (insn.op) {
    case Op::Alu:
    case Op::Swap:
    case Op::LoadImm:
    case Op::Load:
    case Op::Cast: return reg_bit(insn.dst);
    case Op::Atomic:
      if (insn.imm == atomic_op::kCompareExchange) return reg_bit(0);
      return (insn.imm & atomic_op::kFetch) != 0 ? reg_bit(insn.src) : 0;
    case Op::LoadPacket:
    case Op::Call: return reg_bit(0) | kArgumentRegs;
    default: return 0;
  }
}

int isa_level(const Insn& insn) {
  switch (insn.op) {
    case Op::Alu: return insn.alu >= Alu::SDiv ? 4 : 1;
    case Op::Swap: return insn.order == ByteOrder::Reversed ? 4 : 1;
    case Op::Load: return insn.sign_extends ? 4 : 1;
    case Op::Jump: return insn.size == 4 ? 4 : 1;
    case Op::Atomic: return insn.imm == atomic_op::kAdd ? 1 : 3;
    case Op::Branch: {
      if (insn.size == 4) return 3;
      using enum Cond;
      return insn.cond == Lt || insn.cond == Le || insn.cond == Slt || insn.cond == Sle ? 2 : 1;
    }
    case Op::Cast:
    case Op::MayGoto: return 4;
    default: return 1;
  }
}

int isa_level(CodeView code) {
  int level = 1;
  for (const Insn& insn : code) level = std::max(level, isa_level(insn));
  return level;
}

int slot_count(CodeView code) {
  int slots = 0;
  for (const Insn& insn : code) slots += insn.slots();
  return slots;
}

std::uint64_t hash_of(const Insn& insn) {
  std::uint64_t hash = 0;
  std::apply([&](const auto&... field) { ((hash = hash * 0x100000001b3U + static_cast<std::uint64_t>(field)), ...); },
             insn.meaning());
  return mix(hash, insn.imm);
}

}  // namespace bpftrim
