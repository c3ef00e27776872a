#pragma once

#include <stop_token>

#include "passes/search.h"

// The search for code that costs a verifier less. Each function must have a `gauge`.

namespace bpftrim {

struct WorkRound {
  /// It looks at the lines that have this share of the visits of the most visited one.
  double least_visits = 0;
  /// It keeps the changes that take this share off the gauge's reading.
  double least_gain = 0;
};

/// Asks each proposer about each line, the most visited lines first.
void reduce_work(FunctionHistory& history, Worker& worker, WorkRound round);

/// Searches until no load of the gauge comes to a verifier's limit, and says whether it got there. Each proposal costs
/// a walk up to that limit, so without `tries_all` it asks only the proposers that mostly do it.
bool reduce_work_below_limit(FunctionHistory& history, Solver& solver, const std::stop_token& stop, bool tries_all);

}  // namespace bpftrim
