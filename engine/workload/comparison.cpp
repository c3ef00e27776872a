#include "workload/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "support/error.h"
#include "workload/run_difference.h"

namespace bpftrim {
namespace {

/// A toss of a coin for each of 8,192 packets looks like a steady difference in 4 of a million comparisons.
constexpr std::size_t kRunsToConfirm = 16;

std::vector<std::size_t> order_of_round(std::size_t round, std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::rotate(order, order.begin() + static_cast<std::ptrdiff_t>(round / 2 % count));
  if (round % 2 == 1) std::ranges::reverse(order);
  return order;
}

std::string emulation_notice(const Kernel& kernel) {
  return fmt::format("kernel {} runs under emulation, where times mean nothing", kernel.name());
}

}  // namespace

bool runs_on_packets(const std::string& type) {
  constexpr std::array<std::string_view, 9> kTypes{"xdp",    "sched_cls", "sched_act", "socket_filter", "cgroup_skb",
                                                   "lwt_in", "lwt_out",   "lwt_xmit",  "flow_dissector"};
  return std::ranges::count(kTypes, type) > 0;
}

std::optional<std::string> timing_obstacle(Kernel& kernel, const Contestant& contestant) {
  if (kernel.is_emulated()) return emulation_notice(kernel);
  const LoadResult verdict = kernel.load(contestant.object, {contestant.program}, contestant.setup).front();
  if (!verdict.loaded) return fmt::format("it does not load on kernel {}: {}", kernel.name(), verdict.reason);
  if (!runs_on_packets(verdict.type)) return fmt::format("the kernel times no programs of type {}", verdict.type);
  return std::nullopt;
}

Comparison compare_times(Kernel& kernel, const std::vector<Contestant>& contestants, const Workload& workload,
                         const TimeLimit& limit) {
  if (kernel.is_emulated()) throw EnvironmentError(emulation_notice(kernel));
  const auto start = std::chrono::steady_clock::now();
  const auto has_time_after = [&](std::size_t rounds) {
    return (std::chrono::steady_clock::now() - start) * (rounds + 1) / rounds < limit.time;
  };

  Comparison comparison;
  std::vector<std::vector<double>> samples(contestants.size());
  do {
    for (const std::size_t i : order_of_round(comparison.rounds++, contestants.size())) {
      const Contestant& each = contestants[i];
      samples[i].push_back(
          kernel.time(each.object, each.program, workload.entries, workload.packets, each.setup).nanoseconds);
    }
  } while (comparison.rounds < limit.fewest_rounds || has_time_after(comparison.rounds));

  for (const std::vector<double>& series : samples)
    comparison.versions.push_back({median(series), paired_difference(samples.front(), series)});
  return comparison;
}

std::optional<std::string> compare_results(Kernel& kernel, const Contestant& first, const Contestant& second,
                                           const Workload& workload) {
  const auto run = [&](const Contestant& each) {
    return kernel.test_run(each.object, each.program, workload.entries, workload.packets, each.setup);
  };
  std::vector<TestRun> expected;
  std::vector<TestRun> actual;
  for (;;) {
    expected.push_back(run(first));
    actual.push_back(run(second));
    std::optional<std::string> difference = run_difference(expected, actual);
    if (!difference || expected.size() == kRunsToConfirm) return difference;
  }
}

}  // namespace bpftrim
