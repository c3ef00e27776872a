#pragma once

#include "passes/seccomp/path_cost.h"

namespace bpftrim {

/// One filter for a chain whose decisions multiply: a tree allows the calls that the kernel caches, and all others run
/// the members one after another, with the result so far in scratch memory. Throws FilterTooLarge, also if the members
/// leave no two words of that memory free.
Filter write_sequence(FilterChain chain, const CallMix& mix);

}  // namespace bpftrim
