#pragma once

#include "passes/stochastic/test_oracle.h"

namespace bpftrim {

/// Tries every replacement of the oracle's window with exactly `length` instructions, which is at most 2, and lands the
/// first that the acceptor takes. With `length` 1 it tries no instruction at all first.
bool enumerate(StepAcceptor& acceptor, TestOracle& oracle, int length);

}  // namespace bpftrim
