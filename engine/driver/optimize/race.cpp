#include "driver/optimize/race.h"

#include <algorithm>

#include "passes/repair/repair.h"

namespace bpftrim {
namespace {

constexpr std::size_t kVersions = 5;
constexpr TimeLimit kLimit{std::chrono::seconds(2)};

std::size_t steps_in(const FunctionHistory& history, std::size_t fifths) {
  const std::size_t repairs = repair_count(history);
  return repairs + ((history.steps().size() - repairs) * fifths + kVersions - 1) / kVersions;
}

std::size_t steps_in(const GroupWork& work, std::size_t fifths) {
  std::size_t steps = 0;
  for (const auto& [index, history] : work.functions) steps += steps_in(history, fifths);
  return steps;
}

Contestant version_of(const GroupWork& work, std::size_t program, std::size_t fifths) {
  const Input& input = work.input();
  ProvedBodies bodies;
  for (const auto& [index, history] : work.functions)
    bodies.emplace(index, history.proved_after(steps_in(history, fifths)));
  const Object object = input.with_bodies(bodies);
  return {object, input.index_in(object, program)};
}

/// Of the given versions, the first, unless another is measurably faster.
std::size_t fastest_of(const GroupWork& work, const std::vector<std::size_t>& versions, Kernel& kernel,
                       const Workload& workload) try {
  std::vector<Contestant> contestants;
  std::vector<std::size_t> entered;
  for (const std::size_t fifths : versions) {
    if (!entered.empty() && steps_in(work, fifths) == steps_in(work, entered.back())) continue;
    Contestant contestant = version_of(work, work.group().programs.front(), fifths);
    if (timing_obstacle(kernel, contestant)) {
      if (entered.empty()) return versions.front();
      continue;
    }
    contestants.push_back(std::move(contestant));
    entered.push_back(fifths);
  }
  if (entered.size() < 2) return versions.front();
  const Comparison comparison = compare_times(kernel, contestants, workload, kLimit);
  const auto fastest = std::ranges::min_element(comparison.versions, {}, [](const Comparison::Version& version) {
    return version.difference.is_measurable ? version.difference.nanoseconds : 0;
  });
  return entered.at(fastest - comparison.versions.begin());
} catch (const DeadlinePassed&) {
  return versions.front();
}

}  // namespace

bool keep_fastest(GroupWork& work, Kernel& kernel, const Workload& workload) {
  if (work.group().programs.size() != 1 || steps_in(work, kVersions) == 0) return false;
  const std::size_t best = fastest_of(work, {5, 4, 3, 2, 1}, kernel, workload);
  const std::size_t kept = fastest_of(work, {best, 0}, kernel, workload);
  for (auto& [index, history] : work.functions) {
    // Steps that lose the race have been tried, even if they came from a file.
    const bool loses = steps_in(history, kept) < history.steps().size();
    const SearchEffort effort = history.effort;
    history.truncate(steps_in(history, kept));
    if (loses) history.effort = std::max(effort, {SearchEffort::kSecondSweep});
  }
  return kept != kVersions;
}

std::vector<BenchResult> time_changes(const GroupWork& work, Kernel* kernel, const Workload& workload,
                                      const CostProfile& costs) {
  std::vector<BenchResult> results;
  const Input& input = work.input();
  const auto is_changed = [&](std::size_t function) {
    return work.functions.contains(function) && !work.functions.at(function).steps().empty();
  };
  for (const std::size_t program : work.group().programs) {
    if (std::ranges::none_of(input.reach(program), is_changed)) continue;
    const ProgramPair pair{input.function(program).name, {input.object, program}, version_of(work, program, kVersions)};
    results.push_back(bench(pair, workload, kernel, costs, kLimit));
  }
  return results;
}

}  // namespace bpftrim
