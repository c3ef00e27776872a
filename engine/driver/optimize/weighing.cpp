#include "driver/optimize/weighing.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/kernel_choice.h"

namespace bpftrim {
namespace {

void add_counts(ObjectCounts& sums, const ObjectCounts& more) {
  for (const auto& [function, counts] : more) {
    RunCounts& sum = sums[function];
    sum.resize(counts.size());
    std::ranges::transform(sum, counts, sum.begin(), std::plus());
  }
}

}  // namespace

std::vector<RunningInput> runnings_of(const Input& input, const std::vector<GroupWork*>& groups,
                                      const OptimizeOptions& options, std::size_t index) {
  if (const auto declared = options.declared_runs.find(index); declared != options.declared_runs.end()) {
    std::vector<RunningInput> runnings;
    for (const DeclaredRun& run : declared->second)
      runnings.push_back({input, groups, run.workload, run.configuration.setup, run.programs});
    return runnings;
  }
  Workload workload = index < options.workloads.size() ? options.workloads[index] : read_workload({}, {}, input.object);
  const std::string& pattern = options.programs_to_run;
  std::vector<std::size_t> programs = pattern.empty() ? entry_programs(input.object, workload) : input.programs();
  if (!pattern.empty())
    std::erase_if(programs, [&](std::size_t program) { return !matches_pattern(input.function(program), pattern); });
  return {{input, groups, std::move(workload), options.setup_to_run_under, std::move(programs)}};
}

Kernel* kernel_to_run_on(const Kernels& kernels, const Object& object, const Workload& workload) {
  Kernel* kernel = kernel_to_time_on(kernels, object);
  return workload.is_captured || !workload.name.empty() || (kernel != nullptr && !kernel->is_emulated()) ? kernel
                                                                                                         : nullptr;
}

std::vector<std::string> weigh_by_capture(const std::vector<RunningInput>& runnings, const Kernels& kernels) try {
  const Input& input = runnings.front().input;
  if (std::ranges::none_of(runnings, [](const RunningInput& each) { return each.workload.is_captured; })) return {};
  Kernel* kernel = kernel_to_run_on(kernels, input.object, runnings.front().workload);
  if (kernel == nullptr) return {fmt::format("{}: without a kernel the packets give no weights", input.path.string())};

  std::vector<std::string> warnings;
  ObjectCounts sums;
  std::set<std::size_t> uncounted;
  for (const RunningInput& running : runnings) {
    const std::vector<ProgramSlot> slots = filled_slots(input.object, running.workload);
    for (const std::size_t program : running.entries) {
      Contestant entry = running.compiled(program);
      CountedRuns counted;
      if (running.workload.is_captured && !is_tracer(entry) && !run_obstacle(*kernel, entry))
        counted = count_runs(*kernel, entry, running.workload);
      if (counted.profile) {
        add_counts(sums, counted.profile->functions);
        continue;
      }
      uncounted.merge(chain_from(input.object, program, slots));
      if (!counted.obstacle.empty())
        warnings.push_back(fmt::format("{}: the packets give no weights for {}: {}", input.path.string(),
                                       input.function(program).name, counted.obstacle));
    }
  }
  // What is cold for one entry may be hot for another that could not be counted.
  for (GroupWork* work : runnings.front().groups) {
    for (auto& [function, history] : work->functions) {
      if (sums.contains(function) && !uncounted.contains(function)) history.weigh(sums.at(function));
    }
  }
  return warnings;
} catch (const DeadlinePassed&) {
  return {};
}

}  // namespace bpftrim
