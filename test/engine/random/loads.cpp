#include "random/loads.h"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "kernel/each_kernel.h"
#include "support/error.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

std::vector<std::unique_ptr<TrialKernel>> open_trial_kernels() {
  std::vector<std::pair<std::string, bool>> wanted;
  if (is_installed(kQemu)) {
    for (const std::string_view stock : kStockKernels) wanted.emplace_back(stock, true);
  }
  wanted.insert(wanted.end(), {{"host", true}, {"host", false}});
  std::vector<std::unique_ptr<TrialKernel>> targets(wanted.size());
  for_each_in_parallel(wanted.size(), wanted.size(), [&](std::size_t index, std::size_t /*thread*/) {
    targets[index] = std::make_unique<TrialKernel>(wanted[index].first, wanted[index].second);
  });
  return targets;
}

}  // namespace

TrialKernel::TrialKernel(std::string kernel_name, bool has_perfmon)
    : kernel_name_(std::move(kernel_name)), has_perfmon_(has_perfmon), kernel_(open_kernel(kernel_name_)) {
  char dot = 0;
  std::istringstream(kernel_->release()) >> version_.major >> dot >> version_.minor;
}

std::optional<LoadResult> TrialKernel::refusal(const Object& object, const std::vector<std::string>& programs) {
  std::vector<std::size_t> indexes;
  for (const std::string& program : programs) indexes.push_back(index_of(object, program));
  const std::scoped_lock lock(turn_);
  try {
    for (const LoadResult& verdict : kernel_->load(object, indexes, {.without_perfmon = !has_perfmon_})) {
      if (!verdict.loaded) return verdict;
    }
  } catch (const EnvironmentError& error) {
    if (!is_guest()) throw;
    std::cout << error.what() << '\n';
    kernel_ = open_kernel(kernel_name_);
    return LoadResult{.reason = error.what()};
  }
  return std::nullopt;
}

const std::vector<std::unique_ptr<TrialKernel>>& trial_kernels() {
  static const std::vector<std::unique_ptr<TrialKernel>> targets = open_trial_kernels();
  return targets;
}

TrialLoad load_outcome(TrialKernel& target, const RandomTrial& trial, const OptimizedObject& result) {
  const auto is_there = [&](RandomFeature feature) { return target.has(feature); };
  if (result.oldest_kernel > target.version() || !std::ranges::all_of(trial.features, is_there))
    return TrialLoad::NotAsked;
  const auto is_refused = [&](const Object& original) { return target.refusal(original, trial.programs).has_value(); };
  if (std::ranges::any_of(trial.originals, is_refused)) return TrialLoad::OriginalIsRefused;
  return target.refusal(result.object, {trial.entry}) ? TrialLoad::Lost : TrialLoad::BothLoad;
}

}  // namespace bpftrim
