#pragma once

#include <cstdint>
#include <limits>

#include "analysis/values/knowledge.h"
#include "analysis/values/number.h"

namespace bpftrim {

/// The bounds of a word's lower half, which a verifier keeps apart from those of the word.
struct LowBounds {
  std::uint32_t umin = 0;
  std::uint32_t umax = std::numeric_limits<std::uint32_t>::max();
  std::int32_t smin = std::numeric_limits<std::int32_t>::min();
  std::int32_t smax = std::numeric_limits<std::int32_t>::max();

  bool operator==(const LowBounds&) const = default;
  [[nodiscard]] LowBounds join(LowBounds other) const {
    return {std::min(umin, other.umin), std::max(umax, other.umax), std::min(smin, other.smin),
            std::max(smax, other.smax)};
  }
};

/// What a verifier knows of a number.
struct Scalar {
  Number number;
  LowBounds low;

  /// With the bounds of the lower half that follow from those of the word.
  static Scalar of(const Number& number);

  /// The lower half, moved to the top of a word. There its signed and its unsigned order are those of 64 bits.
  [[nodiscard]] Number raised_low_half() const;
};

/// What a verifier knows of the result of an `Op::Alu` or an `Op::Swap` on numbers.
Scalar verifier_result(const Insn& insn, const Scalar& dst, const Scalar& operand, const Knowledge& knowledge);

/// What it knows of a spilled number that is read back with `size` bytes.
Scalar truncated(const Scalar& scalar, int size);

/// Narrows the operands of a branch as a verifier does on one of its edges. False if it does not walk that edge.
bool verifier_follows(const Insn& branch, bool taken, Scalar& dst, Scalar& operand, const Knowledge& knowledge);

}  // namespace bpftrim
