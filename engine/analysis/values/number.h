#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "bpf/semantics.h"

namespace bpftrim {

struct KnownBits {
  /// Zero where `unknown` is set.
  std::uint64_t value = 0;
  std::uint64_t unknown = ~std::uint64_t{0};

  bool operator==(const KnownBits&) const = default;
  [[nodiscard]] KnownBits join(KnownBits other) const {
    const std::uint64_t mask = unknown | other.unknown | (value ^ other.value);
    return {value & ~mask, mask};
  }
  [[nodiscard]] bool covers(KnownBits other) const { return join(other) == *this; }

  friend KnownBits operator~(KnownBits a) { return {~a.value & ~a.unknown, a.unknown}; }
  friend KnownBits operator&(KnownBits a, KnownBits b) {
    const std::uint64_t ones = a.value & b.value;
    return {ones, (a.value | a.unknown) & (b.value | b.unknown) & ~ones};
  }
  friend KnownBits operator^(KnownBits a, KnownBits b) {
    const std::uint64_t mask = a.unknown | b.unknown;
    return {(a.value ^ b.value) & ~mask, mask};
  }
  friend KnownBits operator+(KnownBits a, KnownBits b) {
    // A bit is known where the least and the greatest sum agree and both operands know it.
    const std::uint64_t least = a.value + b.value;
    const std::uint64_t mask = ((least + a.unknown + b.unknown) ^ least) | a.unknown | b.unknown;
    return {least & ~mask, mask};
  }
};

/// A set of 64-bit words: those with the known bits that lie in both ranges. The default is every word.
struct Number {
  KnownBits bits;
  std::uint64_t umin = 0;
  std::uint64_t umax = std::numeric_limits<std::uint64_t>::max();
  std::int64_t smin = std::numeric_limits<std::int64_t>::min();
  std::int64_t smax = std::numeric_limits<std::int64_t>::max();

  bool operator==(const Number&) const = default;

  static Number of(std::uint64_t value);
  static Number of(KnownBits known);
  /// Any value of `size` bytes.
  static Number of_size(int size) { return of(KnownBits{0, size_mask(size)}); }

  [[nodiscard]] bool is_constant() const { return bits.unknown == 0; }
  [[nodiscard]] bool fits(int size) const { return umax <= size_mask(size); }
  [[nodiscard]] bool contains(std::uint64_t value) const;
  [[nodiscard]] bool covers(const Number& other) const;
  [[nodiscard]] Number join(const Number& other) const;
  /// A join that gives up on whatever moved, so that loops come to rest.
  [[nodiscard]] Number widen(const Number& other) const;
  /// None if the two are seen to have nothing in common.
  [[nodiscard]] std::optional<Number> meet(const Number& other) const;
};

/// The abstract domain of the semantics.
struct NumberDomain {
  using Word = Number;
  static Number constant(std::uint64_t value) { return Number::of(value); }
  static Number apply(Prim prim, const Number& a, const Number& b);
  static Number select(const Number& condition, const Number& a, const Number& b);
};

/// Narrows the operands of a branch to what they can be on one of its edges. False if that edge is never taken.
bool narrow_by_branch(const Insn& branch, bool taken, Number& dst, Number& operand);

}  // namespace bpftrim
