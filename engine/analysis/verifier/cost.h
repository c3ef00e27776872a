#pragma once

#include <vector>

#include "bpf/cost_profile.h"
#include "bpf/typed_code.h"

namespace bpftrim {

/// A function's time by a cost profile, in picoseconds, with a penalty for each load that a store cannot forward to.
struct Cost {
  /// Each block weighted by how often it runs, guessing that every branch goes each way half of the time.
  double expected = 0;
  /// Each block once. Unlike `expected`, it shows a change in a block that is seldom reached.
  std::int64_t total = 0;
  /// How often each block runs.
  std::vector<double> runs;
  /// One run of each segment.
  std::vector<std::int64_t> segment_times;
};

Cost cost_of(const TypedCode& code, const CostProfile& profile);
/// The same from the cost of the version `earlier`, of which `code` was made.
Cost cost_of(const TypedCode& code, const CostProfile& profile, const TypedCode& earlier, const Cost& earlier_cost);

}  // namespace bpftrim
