#include "random/loads.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <iostream>
#include <sstream>
#include <system_error>

#include "kernel/each_kernel.h"
#include "kernel/vm/stock.h"
#include "support/error.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// Takes CAP_PERFMON from the calling thread for good, and CAP_SYS_ADMIN, which includes it.
void drop_perfmon() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  const auto call = [&](long number) {
    if (::syscall(number, &header, sets.data()) != 0) throw std::system_error(errno, std::generic_category());
  };
  call(SYS_capget);
  for (const int right : {CAP_PERFMON, CAP_SYS_ADMIN}) sets.at(CAP_TO_INDEX(right)).effective &= ~CAP_TO_MASK(right);
  call(SYS_capset);
}

std::vector<std::unique_ptr<TrialKernel>> open_trial_kernels() {
  std::vector<std::pair<std::string, bool>> wanted;
  if (is_installed(kQemu)) {
    for (const StockKernel& stock : kStockKernels) wanted.emplace_back(stock.name, true);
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
  const auto load = [&] {
    if (!has_perfmon_) drop_perfmon();
    return kernel_->load(object, indexes);
  };
  const std::scoped_lock lock(turn_);
  try {
    // Capabilities belong to a thread.
    for (const LoadResult& verdict :
         std::async(has_perfmon_ ? std::launch::deferred : std::launch::async, load).get()) {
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
