#pragma once

#include "passes/seccomp/path_cost.h"

namespace bpftrim {

/// Why a filter and the one after it are not fused.
enum class FilterCut : std::uint8_t {
  /// One filter for both would pass 4,096 instructions.
  TooLarge,
  /// It would be slower.
  Slower,
  /// The fused filters together would pass the kernel's limit for one process, which the originals keep.
  ProcessLimit,
};

/// One filter for `count` neighbours of a chain.
struct FilterRun {
  enum class Form : std::uint8_t { Tree, Sequence, Unchanged };
  std::size_t count = 0;
  Filter code;
  Form form = Form::Unchanged;
  /// Why it ends, unless the chain does.
  std::optional<FilterCut> cut;
};

/// Proposes as few filters as it can for the chain, none slower than those it stands for. Nothing here is proved.
std::vector<FilterRun> propose_runs(FilterChain chain, const CallMix& mix);

std::vector<Filter> code_of(const std::vector<FilterRun>& runs);

}  // namespace bpftrim
