#pragma once

#include <functional>

#include "driver/optimize/weighing.h"
#include "workload/bench.h"

namespace bpftrim {

/// What a race needs of the run that it ends.
struct RaceRules {
  /// The kernel to run on. Null if there is none, or no time is left.
  std::function<Kernel*()> kernel;
  /// Whether this run has searched the group. Others lose steps only if they are slower than the compiled code.
  std::function<bool(const GroupWork&)> is_open;
  /// Has the kernels judge the code again, after it has lost steps.
  std::function<void()> settle;
};

/// Times each entry program on each of its workloads against the compiled one, with all that it tail-calls, and takes
/// back steps until none is measurably slower. Returns the times of the final code, and an estimate for each changed
/// program that no timed entry leads to.
std::vector<BenchResult> race_against_compiled(const std::vector<RunningInput>& runnings, const RaceRules& rules,
                                               const CostProfile& costs);

}  // namespace bpftrim
