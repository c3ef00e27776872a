#include "random/loads.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <system_error>

#include "kernel/each_kernel.h"
#include "kernel/vm/stock.h"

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

std::vector<LoadTarget> open_load_targets() {
  std::vector<LoadTarget> targets;
  if (is_installed(kQemu)) {
    std::vector<std::future<LoadTarget>> boots;
    for (const StockKernel& stock : kStockKernels) {
      boots.push_back(std::async(std::launch::async, [name = std::string(stock.name)] {
        return LoadTarget{name, open_kernel(name), parse_kernel_version(name)};
      }));
    }
    for (std::future<LoadTarget>& boot : boots) targets.push_back(boot.get());
  }
  const std::shared_ptr<Kernel> host = open_kernel("host");
  KernelVersion version;
  char dot = 0;
  std::istringstream(host->release()) >> version.major >> dot >> version.minor;
  targets.push_back({"Host", host, version});
  targets.push_back({"Host without `CAP_PERFMON`", host, version, false});
  return targets;
}

}  // namespace

std::optional<LoadResult> LoadTarget::refusal(const Object& object, const std::vector<std::string>& programs) const {
  std::vector<std::size_t> indexes;
  for (const std::string& program : programs) indexes.push_back(index_of(object, program));
  const auto load = [&] {
    if (!has_perfmon) drop_perfmon();
    return kernel->load(object, indexes);
  };
  // Capabilities belong to a thread.
  for (const LoadResult& verdict : std::async(has_perfmon ? std::launch::deferred : std::launch::async, load).get()) {
    if (!verdict.loaded) return verdict;
  }
  return std::nullopt;
}

const std::vector<LoadTarget>& load_targets() {
  static const std::vector<LoadTarget> targets = open_load_targets();
  return targets;
}

LoadOutcome load_outcome(const LoadTarget& target, const RandomTrial& trial, const OptimizedObject& result) {
  const auto is_lacking = [&](RandomFeature feature) {
    return traits_of(feature).since > target.version || (feature == RandomFeature::Tracing && !target.has_perfmon);
  };
  if (result.oldest_kernel > target.version || std::ranges::any_of(trial.features, is_lacking))
    return LoadOutcome::NotAsked;
  const auto is_refused = [&](const Object& original) { return target.refusal(original, trial.programs).has_value(); };
  if (std::ranges::any_of(trial.originals, is_refused)) return LoadOutcome::OriginalIsRefused;
  return target.refusal(result.object, {trial.entry}) ? LoadOutcome::Lost : LoadOutcome::BothLoad;
}

}  // namespace bpftrim
