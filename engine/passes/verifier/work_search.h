#pragma once

#include <stop_token>

#include "passes/function_history.h"

// The search for code that costs a verifier less. Each function must have a `gauge`.

namespace bpftrim {

/// Asks each proposer about each line once, the most visited lines first. Keeps the changes that take at least
/// `least_share` off the gauge's reading.
void reduce_work(FunctionHistory& history, Solver& solver, const std::stop_token& stop, double least_share);

/// Searches until no load of the gauge comes to a verifier's limit, and says whether it got there.
bool reduce_work_below_limit(FunctionHistory& history, Solver& solver, const std::stop_token& stop);

}  // namespace bpftrim
