#pragma once

#include "passes/repair/certifier.h"
#include "passes/repair/slice.h"

// Finding the true range of a number, and showing it to a verifier.

namespace bpftrim {

/// No verifier takes a larger offset or size.
constexpr std::int64_t kLargestBound = (1 << 29) - 1;
/// A verifier can walk on from so many values, one by one.
constexpr std::int64_t kLargestSplit = (1 << 14) - 1;

struct TrueRange {
  std::int64_t low = 0;
  std::int64_t high = 0;
  /// It is the range of the lower half. Nothing uses the upper one.
  bool is_of_low_half = false;
};

/// A number whose range a verifier is to learn.
struct Subject : Holding {
  /// The range need hold only as far as this later line goes on to use the number.
  std::optional<Position> user;
};

/// The least range that the checker can prove, if it lies within `limit` of zero.
std::optional<TrueRange> true_range(const FunctionHistory& history, const Subject& subject, std::int64_t limit,
                                    Solver& solver);

/// Lands tests that never fail, or a mask that changes nothing, unless every verifier knows the range already. Says
/// whether a step has landed.
bool show_range(FunctionHistory& history, const Holding& number, Solver& solver);

/// Lands branches after which a verifier knows the number exactly, and so knows more of the others that depend on
/// it. `coarseness` low bits stay unknown. Some steps may have landed even if it fails.
bool split_by_value(FunctionHistory& history, Subject subject, const TrueRange& range, int coarseness, Solver& solver);

}  // namespace bpftrim
