#include "passes/stochastic/mutation.h"

#include <algorithm>

#include "bpf/encoding.h"

namespace bpftrim {

Operand Mutator::random_operand() {
  return random_.one_in(2) ? reg_operand(random_.pick(alphabet_.registers))
                           : imm_operand(random_.pick(alphabet_.constants));
}

Insn Mutator::random_access(bool is_load) {
  const auto size = static_cast<std::uint8_t>(1U << random_.below(4));
  const Alphabet::Address address = random_.pick(is_load ? alphabet_.load_addresses : alphabet_.store_addresses);
  if (is_load) {
    Insn load = make_load(size, random_.pick(alphabet_.outputs), address.base, address.off);
    load.sign_extends = alphabet_.has_signed_loads && random_.one_in(4);
    return load;
  }
  if (alphabet_.has_atomic_add && random_.one_in(3)) {
    return make_atomic(atomic_op::kAdd, size, address.base, address.off, random_.pick(alphabet_.registers));
  }
  return make_store(size, address.base, address.off, random_operand());
}

Insn Mutator::replacement_for(const Insn& old) {
  if (old.op == Op::Branch) {
    return make_branch(random_.pick(alphabet_.conditions), random_.pick(alphabet_.compare_sizes),
                       random_.pick(alphabet_.registers), random_operand(), old.label);
  }
  const std::size_t kind = random_.below(16);
  if (kind < 3 && !alphabet_.load_addresses.empty()) return random_access(true);
  if (kind >= 3 && kind < 6 && !alphabet_.store_addresses.empty()) return random_access(false);
  const Reg dst = random_.pick(alphabet_.outputs);
  if (kind == 6) return make_swap(ByteOrder::Big, 2U << random_.below(3), dst);
  const Alu alu = kind == 7 ? Alu::Mov : random_.pick(alphabet_.operations);
  return make_alu(alu, random_.one_in(3) ? 4 : 8, dst, alu == Alu::Neg ? Operand{} : random_operand());
}

/// What an instruction writes, or else what it stores or compares with.
void Mutator::replace_value(Insn& insn) {
  if (insn.op == Op::Load || insn.op == Op::Swap || insn.op == Op::LoadImm) {
    insn.dst = random_.pick(alphabet_.outputs);
  } else if (insn.op == Op::Atomic) {
    insn.src = random_.pick(alphabet_.registers);
  } else {
    const Operand operand = random_operand();
    insn.src = operand.reg;
    insn.imm = operand.imm;
  }
}

void Mutator::replace_operand(Insn& insn) {
  if (random_.one_in(2)) {
    replace_value(insn);
  } else if (insn.accesses_memory()) {
    const auto& addresses = insn.op == Op::Load ? alphabet_.load_addresses : alphabet_.store_addresses;
    const Alphabet::Address address = random_.pick(addresses);
    (insn.op == Op::Load ? insn.src : insn.dst) = address.base;
    insn.off = address.off;
  } else {
    insn.dst = random_.pick(insn.op == Op::Branch ? alphabet_.registers : alphabet_.outputs);
  }
}

bool Mutator::mutate(Code& candidate, Mutation mutation) {
  at_ = random_.below(candidate.size());
  count_ = mutation == Mutation::ReplaceNeighbours && at_ + 1 < candidate.size() ? 2 : 1;
  std::copy_n(candidate.begin() + at_, count_, saved_.begin());
  Insn& insn = candidate[at_];
  switch (mutation) {
    case Mutation::ReplaceOperand:
      if (insn.op == Op::Label) return false;
      replace_operand(insn);
      break;
    case Mutation::ReplaceByNothing:
      if (insn.op == Op::Label || insn.op == Op::Branch) return false;
      insn = {};
      break;
    case Mutation::ExchangeAccess:
    case Mutation::ExchangeWidth:
      if (!insn.accesses_memory()) return false;
      insn.size = 1U << random_.below(4);
      if (mutation == Mutation::ExchangeAccess) replace_value(insn);
      break;
    default:
      for (std::size_t i = at_; i < at_ + count_; ++i) candidate[i] = replacement_for(candidate[i]);
  }
  if (is_valid(insn) && is_valid(candidate[at_ + count_ - 1]) && (count_ == 2 || insn != saved_[0])) return true;
  undo(candidate);
  return false;
}

void Mutator::undo(Code& candidate) const { std::copy_n(saved_.begin(), count_, candidate.begin() + at_); }

}  // namespace bpftrim
