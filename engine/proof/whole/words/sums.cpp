#include <algorithm>
#include <bit>

#include "proof/whole/words/words.h"

namespace bpftrim {
namespace {

constexpr std::uint64_t kOnes = ~std::uint64_t{0};
constexpr std::uint64_t kLowHalf = size_mask(4);

}  // namespace

void Words::Sum::add(const Sum& other, std::uint64_t factor) {
  for (const auto& [term, count] : other.parts) parts[term] += count * factor;
  constant += other.constant * factor;
}

/// A sum that has the same low `width` bits as the term.
Words::Sum Words::sum_of(Term term, int width) {
  if (width == kHalf) term = field(term, 0, kHalf);
  if (const auto value = terms_.constant_value(term)) return {.constant = *value};
  const auto known = sums_.find(term);
  if (known != sums_.end() && (known->second.is_exact || width == kHalf)) return known->second.sum;
  Bits bits = bits_of(term);
  std::uint64_t ones = 0;
  for (int i = 0; i < kWhole; ++i) {
    if (bits[i].is_constant()) ones |= std::uint64_t{std::exchange(bits[i].flipped, false)} << i;
  }
  if (ones == 0) return {.parts = {{term, 1}}};
  Sum sum = sum_of(assemble(bits), width);
  sum.constant += ones;
  return sum;
}

std::uint64_t Words::ceiling(const Sum& sum) {
  std::uint64_t most = sum.constant;
  for (const auto& [term, factor] : sum.parts) {
    std::uint64_t part = 0;
    if (__builtin_mul_overflow(ceiling(term), factor, &part) || __builtin_add_overflow(most, part, &most)) return kOnes;
  }
  return most;
}

/// The bits of a sum in which nothing is ever carried.
std::optional<Words::Bits> Words::side_by_side(const Sum& sum, int width) {
  Bits bits = bits_of(constant(sum.constant));
  for (const auto& [term, factor] : sum.parts) {
    if (!std::has_single_bit(factor)) return std::nullopt;
    const Bits part = bits_of(term);
    const int shift = std::countr_zero(factor);
    for (int i = shift; i < width; ++i) {
      if (part[i - shift] == Bit{}) continue;
      if (bits[i] != Bit{}) return std::nullopt;
      bits[i] = part[i - shift];
    }
  }
  return bits;
}

/// The low `width` bits of the sum.
Term Words::total(Sum sum, int width) {
  const std::uint64_t mask = width == kHalf ? kLowHalf : kOnes;
  sum.constant &= mask;
  for (auto& [term, factor] : sum.parts) factor &= mask;
  std::erase_if(sum.parts, [](const auto& part) { return part.second == 0; });
  if (const auto bits = side_by_side(sum, width)) return assemble(*bits);

  Term term = Terms::kFalse;
  for (const auto& [part, factor] : sum.parts) {
    const bool is_negative = factor > mask / 2;
    const std::uint64_t size = (is_negative ? -factor : factor) & mask;
    term = terms_.apply(is_negative ? Prim::Sub : Prim::Add, term,
                        size == 1 ? part : terms_.apply(Prim::Mul, part, constant(size)));
  }
  term = terms_.apply(Prim::And, terms_.apply(Prim::Add, term, constant(sum.constant)), constant(mask));
  const std::uint64_t most = ceiling(sum);
  if (width == kHalf) {
    term = opaque(term, std::bit_width(std::min(most, mask)));
  } else {
    Sum low{.constant = sum.constant};
    for (const auto& [part, factor] : sum.parts) low.add(sum_of(part, kHalf), factor);
    const Term low_half = total(low, kHalf);
    if (most <= kLowHalf) return low_half;
    term = with_low_half(term, std::bit_width(most), low_half);
  }
  sums_.try_emplace(term, KnownSum{std::move(sum), std::min(most, mask), most <= mask});
  return term;
}

Term Words::linear(Term a, std::uint64_t factor_a, Term b, std::uint64_t factor_b) {
  Sum sum;
  sum.add(sum_of(a, kWhole), factor_a);
  sum.add(sum_of(b, kWhole), factor_b);
  return total(std::move(sum), kWhole);
}

Term Words::product(Term a, Term b) {
  if (terms_.constant_value(a)) std::swap(a, b);
  if (const auto factor = terms_.constant_value(b)) {
    return std::has_single_bit(*factor) ? shifted(Prim::Shl, a, std::countr_zero(*factor)) : linear(a, *factor, b, 0);
  }
  const Term low_a = field(a, 0, kHalf);
  const Term low_b = field(b, 0, kHalf);
  const Term low = opaque(terms_.apply(Prim::And, terms_.apply(Prim::Mul, low_a, low_b), constant(kLowHalf)),
                          std::min(width_of(low_a) + width_of(low_b), kHalf));
  const int width = width_of(a) + width_of(b);
  return width <= kHalf ? low : with_low_half(terms_.apply(Prim::Mul, a, b), std::min(width, kWhole), low);
}

std::optional<Words::Pointer> Words::as_pointer(Term term) {
  if (!holds_address(term)) return std::nullopt;
  for (const auto& [part, factor] : sum_of(term, kWhole).parts) {
    if (factor != 1 || !bases_.contains(part)) continue;
    const Term offset = apply(Prim::Sub, term, part);
    if (!holds_address(offset)) return Pointer{part, offset};
  }
  return std::nullopt;
}

}  // namespace bpftrim
