#pragma once

#include <bitset>

#include "passes/seccomp/diagram.h"

namespace bpftrim {

/// For each instruction, and for the end, the words of the `FilterState` that may be read before they are written.
using LiveWords = std::bitset<kRegisterX + 1>;
std::vector<LiveWords> live_words(const Filter& filter);

/// What the kernel makes of the chain, as a decision.
DecisionId lift_filters(DecisionDiagram& diagram, FilterChain chain);

}  // namespace bpftrim
