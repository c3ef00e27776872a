#include "driver/optimize/weighing.h"

#include <fmt/core.h>

#include <algorithm>

namespace bpftrim {
namespace {

void add_counts(ObjectCounts& sums, const ObjectCounts& more) {
  for (const auto& [function, counts] : more) {
    RunCounts& sum = sums[function];
    sum.resize(counts.size());
    for (std::size_t slot = 0; slot < counts.size(); ++slot) {
      sum[slot].runs += counts[slot].runs;
      sum[slot].jumps += counts[slot].jumps;
    }
  }
}

}  // namespace

RunningInput::RunningInput(const Input& object, std::vector<GroupWork*> works, const OptimizeOptions& options,
                           std::size_t index)
    : input(object),
      groups(std::move(works)),
      workload(index < options.workloads.size() ? options.workloads[index] : read_workload({}, {}, object.object)),
      setup(options.setup_to_run_under),
      pattern(options.programs_to_run) {}

std::vector<std::size_t> RunningInput::entries() const {
  if (pattern.empty()) return entry_programs(input.object, workload);
  std::vector<std::size_t> programs = input.programs();
  std::erase_if(programs, [&](std::size_t program) { return !matches_pattern(input.function(program), pattern); });
  return programs;
}

Kernel* kernel_to_run_on(const Kernels& kernels, const Workload& workload) {
  const auto native = std::ranges::find(kernels, false, &Kernel::is_emulated);
  if (native != kernels.end()) return native->get();
  return kernels.empty() || !workload.is_captured ? nullptr : kernels.front().get();
}

std::vector<std::string> weigh_by_capture(const RunningInput& running, const Kernels& kernels) try {
  const Input& input = running.input;
  if (!running.workload.is_captured) return {};
  Kernel* kernel = kernel_to_run_on(kernels, running.workload);
  if (kernel == nullptr) return {fmt::format("{}: without a kernel the packets give no weights", input.path.string())};

  std::vector<std::string> warnings;
  ObjectCounts sums;
  std::set<std::size_t> uncounted;
  const std::vector<ProgramSlot> slots = filled_slots(input.object, running.workload);
  for (const std::size_t program : running.entries()) {
    Contestant entry = running.compiled(program);
    CountedRuns counted;
    if (!is_tracer(entry) && !run_obstacle(*kernel, entry)) counted = count_runs(*kernel, entry, running.workload);
    if (counted.profile) {
      add_counts(sums, counted.profile->functions);
      continue;
    }
    uncounted.merge(chain_from(input.object, program, slots));
    if (!counted.obstacle.empty())
      warnings.push_back(fmt::format("{}: the packets give no weights for {}: {}", input.path.string(),
                                     input.function(program).name, counted.obstacle));
  }
  // What is cold for one entry may be hot for another that could not be counted.
  for (GroupWork* work : running.groups) {
    for (auto& [function, history] : work->functions) {
      if (sums.contains(function) && !uncounted.contains(function)) history.weigh(sums.at(function));
    }
  }
  return warnings;
} catch (const DeadlinePassed&) {
  return {};
}

}  // namespace bpftrim
