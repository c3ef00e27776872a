// The arithmetic of verifiers, which is weaker than that of number.cpp in ways that decide whether a program loads:
//
//   r1 &= 7; r1 = -r1; r1 += 9          2 to 9 in truth, and unknown to a verifier
//   if r1 > 20 ...; r1 >>= 1; w2 = w1   0 to 10 in truth. Before 6.8 it is 0 to 15, since a shift drops the bounds of
//                                       the lower half, and a 32-bit move takes only those.
//
// A verifier computes each result twice, for the word and for its lower half. Here the lower half is moved to the top
// of a word, so that one set of rules serves both widths.

#include "analysis/values/verifier_scalar.h"

#include <bit>
#include <utility>

namespace bpftrim {
namespace {

constexpr int kHalf = 32;

/// Bits and ranges that have sharpened each other, as a verifier lets them after each instruction.
Number settled(const Number& number) { return number.meet({}).value_or(Number{}); }

LowBounds lowered(const Number& raised) {
  const auto has_rest = [](std::uint64_t bound) { return static_cast<std::uint32_t>(bound) != 0 ? 1 : 0; };
  return {static_cast<std::uint32_t>((raised.umin >> kHalf) + has_rest(raised.umin)),
          static_cast<std::uint32_t>(raised.umax >> kHalf),
          static_cast<std::int32_t>((raised.smin >> kHalf) + has_rest(raised.smin)),
          static_cast<std::int32_t>(raised.smax >> kHalf)};
}

/// A word whose upper half has the bits `upper`, and whose lower half is `raised`.
Scalar from_low_half(const Number& raised, KnownBits upper = {0, 0}) {
  const std::uint64_t top = ~size_mask(4);
  Scalar scalar{.low = lowered(raised)};
  scalar.number.bits = {(upper.value & top) | raised.bits.value >> kHalf,
                        (upper.unknown & top) | raised.bits.unknown >> kHalf};
  if (((upper.value | upper.unknown) & top) == 0) {
    scalar.number.umin = scalar.low.umin;
    scalar.number.umax = scalar.low.umax;
  }
  scalar.number = settled(scalar.number);
  return scalar;
}

/// Lets each width learn from the other, as far as the verifier does that. `own_bits` are those that were known before
/// the word's range sharpened them.
Scalar reconciled(Scalar scalar, KnownBits own_bits, const Knowledge& knowledge) {
  if (!knowledge.low_bounds) return {scalar.number};
  const auto hold_low_bits_to = [&](KnownBits low) {
    if (knowledge.low_bits_from_range || scalar.number.is_constant()) return;
    KnownBits& bits = scalar.number.bits;
    bits.unknown |= low.unknown & size_mask(4);
    bits.value &= ~bits.unknown;
  };
  hold_low_bits_to(own_bits);
  Number raised = scalar.raised_low_half();
  if (knowledge.joint_bounds) raised = raised.meet(Scalar::of(scalar.number).raised_low_half()).value_or(raised);
  Number implied = from_low_half(raised, {}).number;
  if (knowledge.joint_bounds && scalar.number.fits(4)) implied = from_low_half(raised).number;
  scalar = {scalar.number.meet(implied).value_or(scalar.number), lowered(raised)};
  hold_low_bits_to(implied.bits);
  return scalar;
}

KnownBits product_bits(KnownBits a, KnownBits b) {
  KnownBits sum{a.value * b.value, 0};
  const auto add_rows = [&sum](std::uint64_t rows, std::uint64_t row) {
    for (; rows != 0; rows &= rows - 1) sum = sum + KnownBits{0, row << std::countr_zero(rows)};
  };
  add_rows(a.unknown, b.value | b.unknown);
  add_rows(b.unknown, a.value);
  return sum;
}

/// A range that wraps around is given up, even where both of its ends do.
Number sum_or_difference(bool subtracts, const Number& a, const Number& b) {
  const auto overflows = [subtracts](auto x, auto y, auto& result) {
    return subtracts ? __builtin_sub_overflow(x, y, &result) : __builtin_add_overflow(x, y, &result);
  };
  Number n{.bits = subtracts ? ~(~a.bits + b.bits) : a.bits + b.bits};
  if (overflows(a.umin, subtracts ? b.umax : b.umin, n.umin) || overflows(a.umax, subtracts ? b.umin : b.umax, n.umax))
    n = {.bits = n.bits};
  if (overflows(a.smin, subtracts ? b.smax : b.smin, n.smin) || overflows(a.smax, subtracts ? b.smin : b.smax, n.smax))
    n = {.bits = n.bits, .umin = n.umin, .umax = n.umax};
  return n;
}

/// `a` and `b` stand `raise` bits above their place, but for the count of a shift, which is `count`.
Number operate(Alu alu, const Number& a, const Number& b, int count, int raise) {
  const std::uint64_t kept = ~std::uint64_t{0} << raise;
  const auto shifted = [&](Prim prim, std::uint64_t word) { return evaluate(prim, word, count) & kept; };
  const auto bits_after = [&](Prim prim) {
    return KnownBits{shifted(prim, a.bits.value), shifted(prim, a.bits.unknown)};
  };
  switch (alu) {
    case Alu::Add:
    case Alu::Sub: return sum_or_difference(alu == Alu::Sub, a, b);
    case Alu::Mul: {
      Number n{.bits = product_bits(a.bits, {b.bits.value >> raise, b.bits.unknown >> raise})};
      const std::uint64_t limit = size_mask(raise == 0 ? 4 : 2) << raise;
      if (a.umax <= limit && b.umax <= limit) {
        n.umin = a.umin * (b.umin >> raise);
        n.umax = a.umax * (b.umax >> raise);
      }
      return n;
    }
    case Alu::And: return {.bits = a.bits & b.bits, .umax = std::min(a.umax, b.umax)};
    case Alu::Or: return {.bits = ~(~a.bits & ~b.bits), .umin = std::max(a.umin, b.umin)};
    case Alu::Xor: return {.bits = a.bits ^ b.bits};
    case Alu::Lsh:
      if (a.umax > std::uint64_t{1} << (63 - count)) return {.bits = bits_after(Prim::Shl)};
      return {bits_after(Prim::Shl), a.umin << count, a.umax << count};
    case Alu::Rsh: return {bits_after(Prim::LShr), shifted(Prim::LShr, a.umin), shifted(Prim::LShr, a.umax)};
    default:
      return {.bits = bits_after(Prim::AShr),
              .smin = static_cast<std::int64_t>(shifted(Prim::AShr, a.smin)),
              .smax = static_cast<std::int64_t>(shifted(Prim::AShr, a.smax))};
  }
}

bool is_tracked(const Insn& insn, const Number& operand, const Knowledge& knowledge) {
  if (insn.op == Op::Swap || insn.alu == Alu::Neg || is_division(insn.alu)) return false;
  if (insn.alu == Alu::Add || insn.alu == Alu::Sub || insn.alu == Alu::And) return true;
  const bool is_constant = (operand.bits.unknown & size_mask(insn.size)) == 0;
  if (is_shift(insn.alu)) return is_constant && std::cmp_less(operand.bits.value & size_mask(insn.size), 8 * insn.size);
  return (is_constant || knowledge.variable_operands) && (insn.alu != Alu::Xor || knowledge.exclusive_or);
}

/// A sign extension keeps a range that it does not change, and no other bits.
Scalar sign_extended(const Insn& insn, const Scalar& source) {
  NumberDomain d;
  const Number any = compute(d, insn, Number{}, Number{});
  const Number& number = source.number;
  if (number.is_constant()) return Scalar::of(compute(d, insn, number, number));
  const bool is_unchanged = number.smin >= 0 && compute(d, insn, number, number) == number;
  return Scalar::of(is_unchanged ? settled({.umin = number.umin, .umax = number.umax}) : any);
}

std::optional<bool> decision(Cond cond, const Number& a, const Number& b, const Knowledge& knowledge) {
  if (!b.is_constant() && !knowledge.loose_compares) return std::nullopt;
  const auto either = [](bool always, bool never) { return always || never ? std::optional(always) : std::nullopt; };
  switch (cond) {
    case Cond::Eq:
      if (a.is_constant() && b.is_constant()) return a == b;
      return either(false, knowledge.loose_compares &&
                               (a.umin > b.umax || a.umax < b.umin || a.smin > b.smax || a.smax < b.smin));
    case Cond::Gt: return either(a.umin > b.umax, a.umax <= b.umin);
    case Cond::Ge: return either(a.umin >= b.umax, a.umax < b.umin);
    case Cond::Sgt: return either(a.smin > b.smax, a.smax <= b.smin);
    case Cond::Sge: return either(a.smin >= b.smax, a.smax < b.smin);
    case Cond::Set:
      if (!b.is_constant()) return std::nullopt;
      return either((a.bits.value & b.umin) != 0, ((a.bits.value | a.bits.unknown) & b.umin) == 0);
    default: {
      const std::optional<bool> opposite = decision(negated(cond), a, b, knowledge);
      return opposite ? std::optional(!*opposite) : std::nullopt;
    }
  }
}

}  // namespace

Scalar Scalar::of(const Number& number) {
  Scalar scalar{number};
  if (number.umin >> kHalf == number.umax >> kHalf) {
    scalar.low.umin = number.umin;
    scalar.low.umax = number.umax;
  }
  if (std::in_range<std::int32_t>(number.smin) && std::in_range<std::int32_t>(number.smax)) {
    scalar.low.smin = static_cast<std::int32_t>(number.smin);
    scalar.low.smax = static_cast<std::int32_t>(number.smax);
  }
  return scalar;
}

Number Scalar::raised_low_half() const {
  return settled({{number.bits.value << kHalf, number.bits.unknown << kHalf},
                  std::uint64_t{low.umin} << kHalf,
                  std::uint64_t{low.umax} << kHalf,
                  std::int64_t{low.smin} << kHalf,
                  std::int64_t{low.smax} << kHalf});
}

Scalar verifier_result(const Insn& insn, const Scalar& dst, const Scalar& operand, const Knowledge& knowledge) {
  if (insn.is(Alu::Mov)) return insn.size == 8 ? operand : from_low_half(operand.raised_low_half());
  const bool extends = insn.op == Op::Alu && is_move(insn.alu);
  if (extends && !knowledge.all_operations) return sign_extended(insn, operand);
  if (extends || !is_tracked(insn, operand.number, knowledge)) {
    NumberDomain d;
    // Even the upper half of a 32-bit result is given up.
    return knowledge.all_operations ? Scalar::of(compute(d, insn, dst.number, operand.number)) : Scalar{};
  }
  const int count = static_cast<int>(operand.number.bits.value & 63);
  const bool moves_upper_half = insn.size == 8 && is_shift(insn.alu) && (insn.alu != Alu::Lsh || count >= kHalf);
  const Number low = dst.raised_low_half();
  const Number raised =
      moves_upper_half ? Number{} : settled(operate(insn.alu, low, operand.raised_low_half(), count, kHalf));
  if (insn.size == 4) return reconciled(from_low_half(raised), {0, 0}, knowledge);
  Number word = operate(insn.alu, dst.number, operand.number, count, 0);
  // Compilers extend a half by two shifts, so the first of them carries over its bounds.
  if (insn.alu == Alu::Lsh && count == kHalf) {
    if (low.smin >= 0) word.smin = low.smin;
    if (low.smax >= 0) word.smax = low.smax;
  }
  return reconciled({settled(word), moves_upper_half ? LowBounds{} : lowered(raised)}, word.bits, knowledge);
}

Scalar truncated(const Scalar& scalar, int size) {
  NumberDomain d;
  if (size == 8) return scalar;
  const Number number = zero_extend(d, scalar.number, size);
  return size == 4 ? Scalar{number, scalar.low} : Scalar::of(number);
}

bool verifier_follows(const Insn& branch, bool taken, Scalar& dst, Scalar& operand, const Knowledge& knowledge) {
  const bool is_narrow = branch.size == 4;
  Number a = is_narrow ? dst.raised_low_half() : dst.number;
  Number b = is_narrow ? operand.raised_low_half() : operand.number;
  if (const std::optional<bool> jumps = decision(branch.cond, a, b, knowledge)) return *jumps == taken;

  const bool is_equal = branch.cond == (taken ? Cond::Eq : Cond::Ne);
  const bool is_unequal = branch.cond == (taken ? Cond::Ne : Cond::Eq);
  const bool is_loose = is_unequal || (!a.is_constant() && !b.is_constant() && (!is_equal || is_narrow));
  if ((is_loose && !knowledge.loose_compares) || (is_narrow && !knowledge.low_bounds)) return true;
  // Where no tested bit is set, most verifiers keep only the known bits.
  if (branch.cond == Cond::Set && !taken && b.is_constant()) {
    dst = {Number::of(dst.number.bits)};
    a = is_narrow ? dst.raised_low_half() : dst.number;
  }
  const Number compared_with = b;
  Insn whole = branch;
  whole.size = 8;
  // A verifier walks an edge that it cannot rule out, even if the bounds then contradict each other.
  if (!narrow_by_branch(whole, taken, a, b)) {
    if (!is_equal || !compared_with.is_constant()) return true;
    a = b = compared_with;
  }
  const auto update = [&](Scalar& scalar, const Number& compared) {
    if (scalar.number.is_constant()) return;
    Scalar now = is_narrow ? from_low_half(compared, scalar.number.bits) : Scalar::of(compared);
    if (knowledge.joint_bounds && is_narrow) now.number = now.number.meet(scalar.number).value_or(now.number);
    if (knowledge.joint_bounds && !is_narrow) now.low = scalar.low;
    // Older verifiers pass a range down only if the whole word fits the lower half.
    if (!knowledge.joint_bounds && !is_narrow && !compared.fits(4))
      now.low = {.smin = now.low.smin, .smax = now.low.smax};
    scalar = reconciled(now, is_narrow || branch.cond == Cond::Set ? now.number.bits : scalar.number.bits, knowledge);
  };
  update(dst, a);
  update(operand, b);
  return true;
}

}  // namespace bpftrim
