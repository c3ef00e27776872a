#pragma once

#include <vector>

#include "analysis/verifier/weights.h"
#include "bpf/cost_profile.h"
#include "bpf/typed_code.h"

namespace bpftrim {

/// A function's time by a cost profile, in picoseconds, with a penalty for each load that a store cannot forward to.
struct Cost {
  /// Each block weighted by how often it runs, as `block_weights` has it.
  double expected = 0;
  /// Each block once. Unlike `expected`, it shows a change in a block that is seldom reached.
  std::int64_t total = 0;
  /// How often each block runs.
  std::vector<double> runs;
  /// One run of each segment.
  std::vector<std::int64_t> segment_times;
};

Cost cost_of(const TypedCode& code, const CostProfile& profile, const MeasuredWeights* measured = nullptr);
/// The same from the cost of the version `earlier`, of which `code` was made.
Cost cost_of(const TypedCode& code, const CostProfile& profile, const MeasuredWeights* measured,
             const TypedCode& earlier, const Cost& earlier_cost);

/// What the calls that several maps may reach add to `Cost::expected`. The search leaves it out, since it keeps such
/// calls apart by a ban.
double dispatch_time(const TypedCode& code, const Cost& cost, const CostProfile& profile);

}  // namespace bpftrim
