#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace bpftrim {

/// How often an instruction ran on a workload, as a mean over its inputs.
struct SlotCount {
  double runs = 0;
  /// For a conditional jump, how many of those runs took it.
  double jumps = 0;
};

/// One for each slot of a compiled function.
using RunCounts = std::vector<SlotCount>;

/// By the function's index in its object. Of a function that is missing, the workload tells nothing. One that it could
/// have reached and did not has only zeros.
using ObjectCounts = std::map<std::size_t, RunCounts>;

}  // namespace bpftrim
