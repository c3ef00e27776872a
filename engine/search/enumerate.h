#pragma once

#include "search/bench.h"

namespace bpftrim {

/// Tries every replacement of the bench's window with exactly `length` instructions, which is at most 2, and lands the
/// first that the gate takes. With `length` 1 it tries no instruction at all first.
bool enumerate(Gate& gate, Bench& bench, int length);

}  // namespace bpftrim
