#pragma once

#include <cstdint>

#include "bpf/insn.h"

// What each instruction computes, written once over a domain of 64-bit words. The interpreter, the checker's terms and
// the analyses' abstract numbers are such domains. A domain provides:
//
//   using Word;
//   Word constant(std::uint64_t);
//   Word apply(Prim, Word, Word);                 // with the meaning of `evaluate`
//   Word select(Word condition, Word, Word);      // both arms are always computed
//
// A machine is a domain with state:
//
//   Word get(Reg);                                void set(Reg, Word);
//   Word load(Word address, int size);            void store(Word address, int size, Word value);
//
// where `load` extends with zeros, and `store` ignores the bytes above `size`.

namespace bpftrim {

/// The bit-vector operations of SMT-LIB, on 64 bits. Comparisons give 0 or 1.
enum class Prim : std::uint8_t { Add, Sub, Mul, UDiv, URem, SDiv, SRem, And, Or, Xor, Shl, LShr, AShr, Eq, ULt, SLt };

constexpr std::uint64_t evaluate(Prim prim, std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t kOnes = ~std::uint64_t{0};
  const auto sa = static_cast<std::int64_t>(a);
  const auto sb = static_cast<std::int64_t>(b);
  switch (prim) {
    case Prim::Add: return a + b;
    case Prim::Sub: return a - b;
    case Prim::Mul: return a * b;
    case Prim::UDiv: return b == 0 ? kOnes : a / b;
    case Prim::URem: return b == 0 ? a : a % b;
    case Prim::SDiv:
      if (b == 0) return sa < 0 ? 1 : kOnes;
      return b == kOnes ? -a : sa / sb;
    case Prim::SRem:
      if (b == 0) return a;
      return b == kOnes ? 0 : sa % sb;
    case Prim::And: return a & b;
    case Prim::Or: return a | b;
    case Prim::Xor: return a ^ b;
    case Prim::Shl: return b < 64 ? a << b : 0;
    case Prim::LShr: return b < 64 ? a >> b : 0;
    case Prim::AShr: return sa >> (b < 64 ? b : 63);
    case Prim::Eq: return a == b ? 1 : 0;
    case Prim::ULt: return a < b ? 1 : 0;
    default: return sa < sb ? 1 : 0;
  }
}

struct ConcreteDomain {
  using Word = std::uint64_t;
  static constexpr Word constant(std::uint64_t value) { return value; }
  [[gnu::always_inline]] static constexpr Word apply(Prim prim, Word a, Word b) { return evaluate(prim, a, b); }
  static constexpr Word select(Word condition, Word a, Word b) { return condition != 0 ? a : b; }
};

template <class D>
using WordOf = typename D::Word;

template <class D>
WordOf<D> zero_extend(D& d, WordOf<D> value, int size) {
  return size == 8 ? value : d.apply(Prim::And, value, d.constant(size_mask(size)));
}

template <class D>
WordOf<D> sign_extend(D& d, WordOf<D> value, int size) {
  if (size == 8) return value;
  const WordOf<D> shift = d.constant(64 - 8 * size);
  return d.apply(Prim::AShr, d.apply(Prim::Shl, value, shift), shift);
}

/// The result of an ALU operation, of which only the low `size` bytes count.
template <class D>
WordOf<D> alu_low_bytes(D& d, Alu alu, int size, WordOf<D> a, WordOf<D> b) {
  const auto low = [&](WordOf<D> value) { return zero_extend(d, value, size); };
  const auto signed_low = [&](WordOf<D> value) { return sign_extend(d, value, size); };
  const auto count = [&] { return d.apply(Prim::And, b, d.constant(8 * size - 1)); };
  // BPF divides by zero to give zero, and SMT-LIB does not. Both leave the dividend as the remainder.
  const auto or_zero = [&](WordOf<D> quotient) {
    return d.select(d.apply(Prim::Eq, low(b), d.constant(0)), d.constant(0), quotient);
  };
  switch (alu) {
    case Alu::Add: return d.apply(Prim::Add, a, b);
    case Alu::Sub: return d.apply(Prim::Sub, a, b);
    case Alu::Mul: return d.apply(Prim::Mul, a, b);
    case Alu::Div: return or_zero(d.apply(Prim::UDiv, low(a), low(b)));
    case Alu::SDiv: return or_zero(d.apply(Prim::SDiv, signed_low(a), signed_low(b)));
    case Alu::Mod: return d.apply(Prim::URem, low(a), low(b));
    case Alu::SMod: return d.apply(Prim::SRem, signed_low(a), signed_low(b));
    case Alu::Or: return d.apply(Prim::Or, a, b);
    case Alu::And: return d.apply(Prim::And, a, b);
    case Alu::Xor: return d.apply(Prim::Xor, a, b);
    case Alu::Lsh: return d.apply(Prim::Shl, a, count());
    case Alu::Rsh: return d.apply(Prim::LShr, low(a), count());
    case Alu::Arsh: return d.apply(Prim::AShr, signed_low(a), count());
    case Alu::Neg: return d.apply(Prim::Sub, d.constant(0), a);
    case Alu::MovSx8: return sign_extend(d, b, 1);
    case Alu::MovSx16: return sign_extend(d, b, 2);
    case Alu::MovSx32: return sign_extend(d, b, 4);
    default: return b;
  }
}

template <class D>
WordOf<D> reverse_bytes(D& d, WordOf<D> value, int size) {
  WordOf<D> result = d.constant(0);
  for (int i = 0; i < size; ++i) {
    const WordOf<D> byte = zero_extend(d, d.apply(Prim::LShr, value, d.constant(8 * i)), 1);
    result = d.apply(Prim::Or, result, d.apply(Prim::Shl, byte, d.constant(8 * (size - 1 - i))));
  }
  return result;
}

/// What an `Op::Alu` or `Op::Swap` leaves in its destination, which held `dst`.
template <class D>
WordOf<D> compute(D& d, const Insn& insn, WordOf<D> dst, WordOf<D> operand) {
  if (insn.op == Op::Alu) return zero_extend(d, alu_low_bytes(d, insn.alu, insn.size, dst, operand), insn.size);
  return insn.order == ByteOrder::Little ? zero_extend(d, dst, insn.size) : reverse_bytes(d, dst, insn.size);
}

/// 1 if an `Op::Branch` jumps, else 0.
template <class D>
WordOf<D> is_taken(D& d, const Insn& insn, WordOf<D> dst, WordOf<D> operand) {
  const bool is_signed = insn.cond >= Cond::Sgt && insn.cond <= Cond::Sle;
  const WordOf<D> a = is_signed ? sign_extend(d, dst, insn.size) : zero_extend(d, dst, insn.size);
  const WordOf<D> b = is_signed ? sign_extend(d, operand, insn.size) : zero_extend(d, operand, insn.size);
  const auto negate = [&](WordOf<D> truth) { return d.apply(Prim::Xor, truth, d.constant(1)); };
  const auto less = [&](WordOf<D> x, WordOf<D> y) {
    return is_signed ? d.apply(Prim::SLt, x, y) : d.apply(Prim::ULt, x, y);
  };
  switch (insn.cond) {
    case Cond::Eq: return d.apply(Prim::Eq, a, b);
    case Cond::Ne: return negate(d.apply(Prim::Eq, a, b));
    case Cond::Gt:
    case Cond::Sgt: return less(b, a);
    case Cond::Ge:
    case Cond::Sge: return negate(less(a, b));
    case Cond::Lt:
    case Cond::Slt: return less(a, b);
    case Cond::Le:
    case Cond::Sle: return negate(less(b, a));
    default: return negate(d.apply(Prim::Eq, d.apply(Prim::And, a, b), d.constant(0)));
  }
}

/// The second operand. An immediate is extended by its sign, also where the operation is unsigned.
template <class M>
WordOf<M> operand_of(M& m, const Insn& insn) {
  return insn.src == kNoReg ? m.constant(insn.imm) : m.get(insn.src);
}

template <class M>
WordOf<M> address_of(M& m, const Insn& insn) {
  return m.apply(Prim::Add, m.get(insn.base()), m.constant(insn.off));
}

template <class M>
WordOf<M> is_taken(M& m, const Insn& insn) {
  return is_taken(m, insn, m.get(insn.dst), operand_of(m, insn));
}

/// An atomic operation, as a thread that runs alone sees it.
template <class M>
void execute_atomic(M& m, const Insn& insn) {
  const WordOf<M> address = address_of(m, insn);
  const WordOf<M> before = m.load(address, insn.size);
  WordOf<M> after = m.get(insn.src);
  if (insn.imm == atomic_op::kCompareExchange) {
    m.store(address, insn.size,
            m.select(m.apply(Prim::Eq, before, zero_extend(m, m.get(0), insn.size)), after, before));
    m.set(0, before);
    return;
  }
  switch (insn.imm & ~atomic_op::kFetch) {
    case atomic_op::kAdd: after = m.apply(Prim::Add, before, after); break;
    case atomic_op::kOr: after = m.apply(Prim::Or, before, after); break;
    case atomic_op::kAnd: after = m.apply(Prim::And, before, after); break;
    case atomic_op::kXor: after = m.apply(Prim::Xor, before, after); break;
    default: break;
  }
  m.store(address, insn.size, after);
  if ((insn.imm & atomic_op::kFetch) != 0) m.set(insn.src, before);
}

/// Runs an instruction that acts only on registers and memory. Returns false, having done nothing, for any other.
template <class M>
bool execute(M& m, const Insn& insn) {
  switch (insn.op) {
    case Op::Label: return true;
    case Op::Alu:
    case Op::Swap: m.set(insn.dst, compute(m, insn, m.get(insn.dst), operand_of(m, insn))); return true;
    case Op::LoadImm: m.set(insn.dst, m.constant(insn.imm)); return true;
    case Op::Load: {
      const WordOf<M> value = m.load(address_of(m, insn), insn.size);
      m.set(insn.dst, insn.sign_extends ? sign_extend(m, value, insn.size) : value);
      return true;
    }
    case Op::Store: m.store(address_of(m, insn), insn.size, operand_of(m, insn)); return true;
    case Op::Atomic: execute_atomic(m, insn); return true;
    default: return false;
  }
}

}  // namespace bpftrim
