#pragma once

#include "driver/group_work.h"
#include "driver/optimize/optimize.h"
#include "workload/runs.h"

namespace bpftrim {

/// One input with one thing that it runs on under the goal of latency.
struct RunningInput {
  const Input& input;
  std::vector<GroupWork*> groups;
  Workload workload;
  const LoadSetup& setup;
  /// The entry programs, or else those that the user chose.
  std::vector<std::size_t> entries;

  [[nodiscard]] Contestant compiled(std::size_t program) const { return {input.object, program, setup}; }
};

/// One for each declared workload of the input, or else one for the flags. `index` is that of the input among the
/// run's. The input and the options must outlive the result.
std::vector<RunningInput> runnings_of(const Input& input, const std::vector<GroupWork*>& groups,
                                      const OptimizeOptions& options, std::size_t index);

/// As `kernel_to_time_on`, but an emulated kernel serves only a user's capture or workload.
Kernel* kernel_to_run_on(const Kernels& kernels, const Object& object, const Workload& workload);

/// Runs the compiled entry programs on the user's captures, and weighs each function that they can reach by the sum of
/// its counts. Does nothing without a capture. Returns a line for each entry that could not be counted.
std::vector<std::string> weigh_by_capture(const std::vector<RunningInput>& runnings, const Kernels& kernels);

}  // namespace bpftrim
