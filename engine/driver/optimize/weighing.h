#pragma once

#include "driver/group_work.h"
#include "driver/optimize/optimize.h"
#include "workload/runs.h"

namespace bpftrim {

/// One input with what it runs on under the goal of latency.
struct RunningInput {
  /// `index` is that of the input among the run's. All but it must outlive the result.
  RunningInput(const Input& object, std::vector<GroupWork*> works, const OptimizeOptions& options, std::size_t index);

  /// The entry programs, or else those that the user chose.
  [[nodiscard]] std::vector<std::size_t> entries() const;
  [[nodiscard]] Contestant compiled(std::size_t program) const { return {input.object, program, setup}; }

  const Input& input;
  std::vector<GroupWork*> groups;
  Workload workload;
  const LoadSetup& setup;
  const std::string& pattern;
};

/// The first kernel that runs at full speed. Without one, and only for a user's capture, the first emulated one, which
/// can count. Null if there is none.
Kernel* kernel_to_run_on(const Kernels& kernels, const Workload& workload);

/// Runs the compiled entry programs on the user's capture, and weighs each function that they can reach by the sum of
/// its counts. Does nothing without a capture. Returns a line for each entry that could not be counted.
std::vector<std::string> weigh_by_capture(const RunningInput& running, const Kernels& kernels);

}  // namespace bpftrim
