#pragma once

#include "passes/seccomp/assembler.h"
#include "passes/seccomp/path_cost.h"

namespace bpftrim {

struct TreeShape {
  /// How much the cases of a decision count alike, against the calls that take them: from 0 to 100.
  std::uint64_t percent_even = 50;
  /// A call that the cache answers counts this many times less. It still runs the filter on Linux before 5.11.
  std::uint64_t cached_discount = 8;
  /// Short lists of values are tested one by one, which takes longer and less room.
  bool is_compact = false;
};

/// Writes each decision below `root` as a search tree in which heavy cases come first.
/// `elsewhere` holds decisions that are written already.
FilterLabel write_tree(FilterAssembler& out, const DecisionDiagram& diagram, DecisionId root, const CallMix& mix,
                       const TreeShape& shape, std::map<DecisionId, FilterLabel> elsewhere = {});

/// One filter for a chain whose decisions multiply: a tree allows the calls that the kernel caches, and all others run
/// the members one after another, with the result so far in scratch memory. Throws FilterTooLarge, also if the members
/// leave no two words of that memory free.
Filter write_sequence(FilterChain chain, const CallMix& mix);

}  // namespace bpftrim
