#include "analysis/values/number.h"

#include <algorithm>
#include <bit>

namespace bpftrim {
namespace {

using U64 = std::uint64_t;
using I64 = std::int64_t;
constexpr U64 kOnes = ~U64{0};
constexpr U64 kSign = U64{1} << 63;

/// Lets the bits and the two ranges sharpen each other. False if they contradict each other.
bool tighten(Number& n) {
  const auto clip_to_bits = [&n] {
    const U64 sign = n.bits.unknown & kSign;
    n.umin = std::max(n.umin, n.bits.value);
    n.umax = std::min(n.umax, n.bits.value | n.bits.unknown);
    n.smin = std::max<I64>(n.smin, n.bits.value | sign);
    n.smax = std::min<I64>(n.smax, n.bits.value | (n.bits.unknown ^ sign));
  };
  clip_to_bits();
  if ((n.smin ^ n.smax) >= 0) {
    n.umin = std::max<U64>(n.umin, n.smin);
    n.umax = std::min<U64>(n.umax, n.smax);
  }
  if ((n.umin ^ n.umax) < kSign) {
    n.smin = std::max<I64>(n.smin, n.umin);
    n.smax = std::min<I64>(n.smax, n.umax);
  }
  if (n.umin > n.umax || n.smin > n.smax) return false;
  const U64 varying = n.umin == n.umax ? 0 : kOnes >> std::countl_zero(n.umin ^ n.umax);
  if (((n.umin ^ n.bits.value) & ~varying & ~n.bits.unknown) != 0) return false;
  n.bits = {n.bits.value | (n.umin & ~varying), n.bits.unknown & varying};
  clip_to_bits();
  return n.umin <= n.umax && n.smin <= n.smax;
}

Number tightened(Number n) { return tighten(n) ? n : Number{}; }

Number between(U64 low, U64 high) { return tightened({.umin = low, .umax = high}); }

Number sum(const Number& a, const Number& b) {
  Number n{.bits = a.bits + b.bits};
  U64 umin = 0;
  U64 umax = 0;
  if (__builtin_add_overflow(a.umin, b.umin, &umin) == __builtin_add_overflow(a.umax, b.umax, &umax)) {
    n.umin = umin;
    n.umax = umax;
  }
  I64 smin = 0;
  I64 smax = 0;
  if (!__builtin_add_overflow(a.smin, b.smin, &smin) && !__builtin_add_overflow(a.smax, b.smax, &smax)) {
    n.smin = smin;
    n.smax = smax;
  }
  return tightened(n);
}

Number complement(const Number& a) { return {~a.bits, ~a.umax, ~a.umin, ~a.smax, ~a.smin}; }

Number product(const Number& a, const Number& b) {
  const int zeros = std::countr_zero(a.bits.value | a.bits.unknown) + std::countr_zero(b.bits.value | b.bits.unknown);
  Number n{.bits = {0, evaluate(Prim::Shl, kOnes, zeros)}};
  if (a.fits(4) && b.fits(4)) {
    n.umin = a.umin * b.umin;
    n.umax = a.umax * b.umax;
  }
  return tightened(n);
}

Number conjunction(const Number& a, const Number& b) {
  Number n{.bits = a.bits & b.bits, .umax = std::min(a.umax, b.umax)};
  const U64 mask = b.bits.value;
  if (b.is_constant() && (mask & (mask + 1)) == 0 && (a.umin & ~mask) == (a.umax & ~mask)) {
    n.umin = a.umin & mask;
    n.umax = a.umax & mask;
  }
  return tightened(n);
}

Number shift(Prim prim, const Number& a, U64 count) {
  const auto moved = [&](U64 word) { return evaluate(prim, word, count); };
  if (count == 0) return a;
  Number n{.bits = {moved(a.bits.value), moved(a.bits.unknown)}};
  if (prim == Prim::LShr || (prim == Prim::Shl && evaluate(Prim::LShr, moved(a.umax), count) == a.umax)) {
    n.umin = moved(a.umin);
    n.umax = moved(a.umax);
  }
  const auto keeps_sign = [&](U64 word) { return evaluate(Prim::AShr, moved(word), count) == word; };
  if (prim == Prim::AShr || (prim == Prim::Shl && keeps_sign(a.smin) && keeps_sign(a.smax))) {
    n.smin = moved(a.smin);
    n.smax = moved(a.smax);
  }
  return tightened(n);
}

Number truth(bool always, bool never) { return always || never ? Number::of(always ? 1 : 0) : between(0, 1); }

bool restrict_to(Number& n, const Number& limit) {
  const auto met = n.meet(limit);
  if (met) n = *met;
  return met.has_value();
}

bool make_less(Number& a, Number& b, bool is_signed, bool strictly) {
  const U64 gap = strictly ? 1 : 0;
  if (!is_signed) {
    if (a.umin > b.umax || (strictly && a.umin == b.umax)) return false;
    return restrict_to(a, {.umax = b.umax - gap}) && restrict_to(b, {.umin = a.umin + gap});
  }
  if (a.smin > b.smax || (strictly && a.smin == b.smax)) return false;
  return restrict_to(a, {.smax = static_cast<I64>(b.smax - gap)}) &&
         restrict_to(b, {.smin = static_cast<I64>(a.smin + gap)});
}

bool make_unequal(Number& a, const Number& b) {
  if (!b.is_constant()) return true;
  if (a.is_constant()) return a.umin != b.umin;
  Number trimmed = a;
  if (a.umin == b.umin) ++trimmed.umin;
  if (a.umax == b.umin) --trimmed.umax;
  return restrict_to(a, trimmed);
}

bool make_bit_test(bool any_set, Number& a, const Number& b) {
  if (!b.is_constant()) return true;
  const U64 mask = b.bits.value;
  if (!any_set) return restrict_to(a, {.bits = {0, ~mask}});
  if (((a.bits.value | a.bits.unknown) & mask) == 0) return false;
  return !std::has_single_bit(mask) || restrict_to(a, {.bits = {mask, ~mask}});
}

bool make_true(Cond cond, Number& a, Number& b) {
  using enum Cond;
  switch (cond) {
    case Eq: return restrict_to(a, b) && restrict_to(b, a);
    case Ne: return make_unequal(a, b) && make_unequal(b, a);
    case Lt:
    case Le:
    case Slt:
    case Sle: return make_less(a, b, cond >= Sgt, cond == Lt || cond == Slt);
    default: return make_true(mirrored(cond), b, a);
  }
}

}  // namespace

Number Number::of(U64 value) { return {{value, 0}, value, value, static_cast<I64>(value), static_cast<I64>(value)}; }

Number Number::of(KnownBits known) { return tightened({.bits = known}); }

bool Number::contains(U64 value) const { return covers(of(value)); }

bool Number::covers(const Number& other) const {
  return bits.covers(other.bits) && umin <= other.umin && umax >= other.umax && smin <= other.smin &&
         smax >= other.smax;
}

Number Number::join(const Number& other) const {
  return {bits.join(other.bits), std::min(umin, other.umin), std::max(umax, other.umax), std::min(smin, other.smin),
          std::max(smax, other.smax)};
}

Number Number::widen(const Number& other) const {
  if (covers(other)) return *this;
  KnownBits known = bits.join(other.bits);
  // Counters lose their bits from the bottom up, one in each round. Skip ahead, by half of the word at a time.
  const U64 lost = known.unknown & ~bits.unknown;
  if (lost != 0) known.unknown |= (lost | -lost) & size_mask(lost <= size_mask(4) ? 4 : 8);
  known.value &= ~known.unknown;
  return of(known);
}

std::optional<Number> Number::meet(const Number& other) const {
  if (((bits.value ^ other.bits.value) & ~bits.unknown & ~other.bits.unknown) != 0) return std::nullopt;
  Number n{{bits.value | other.bits.value, bits.unknown & other.bits.unknown},
           std::max(umin, other.umin),
           std::min(umax, other.umax),
           std::max(smin, other.smin),
           std::min(smax, other.smax)};
  return tighten(n) ? std::optional(n) : std::nullopt;
}

Number NumberDomain::apply(Prim prim, const Number& a, const Number& b) {
  if (a.is_constant() && b.is_constant()) return Number::of(evaluate(prim, a.umin, b.umin));
  switch (prim) {
    case Prim::Add: return sum(a, b);
    case Prim::Sub: return complement(sum(complement(a), b));
    case Prim::Mul: return product(a, b);
    case Prim::UDiv: return b.umin == 0 ? Number{} : between(a.umin / b.umax, a.umax / b.umin);
    case Prim::URem: return between(0, b.umin == 0 ? a.umax : std::min(a.umax, b.umax - 1));
    case Prim::And: return conjunction(a, b);
    case Prim::Or: return complement(conjunction(complement(a), complement(b)));
    case Prim::Xor: return Number::of(a.bits ^ b.bits);
    case Prim::Shl:
    case Prim::LShr:
    case Prim::AShr:
      if (b.is_constant()) return shift(prim, a, b.umin);
      return prim == Prim::LShr ? between(0, a.umax) : Number{};
    case Prim::Eq: return truth(false, !a.meet(b));
    case Prim::ULt: return truth(a.umax < b.umin, a.umin >= b.umax);
    case Prim::SLt: return truth(a.smax < b.smin, a.smin >= b.smax);
    default: return {};
  }
}

Number NumberDomain::select(const Number& condition, const Number& a, const Number& b) {
  if (condition.is_constant()) return condition.umin != 0 ? a : b;
  return a.join(b);
}

bool narrow_by_branch(const Insn& branch, bool taken, Number& dst, Number& operand) {
  NumberDomain d;
  const bool is_signed = branch.cond >= Cond::Sgt && branch.cond <= Cond::Sle;
  Number a = is_signed ? sign_extend(d, dst, branch.size) : zero_extend(d, dst, branch.size);
  Number b = is_signed ? sign_extend(d, operand, branch.size) : zero_extend(d, operand, branch.size);
  const bool possible = branch.cond == Cond::Set ? make_bit_test(taken, a, b)
                                                 : make_true(taken ? branch.cond : negated(branch.cond), a, b);
  const auto carry_back = [&](Number& whole, const Number& compared) {
    const Number low = zero_extend(d, compared, branch.size);
    if (whole.fits(branch.size)) return restrict_to(whole, low);
    return restrict_to(whole, {.bits = {low.bits.value, low.bits.unknown | ~size_mask(branch.size)}});
  };
  return possible && carry_back(dst, a) && carry_back(operand, b);
}

}  // namespace bpftrim
