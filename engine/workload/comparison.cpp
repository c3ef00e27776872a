#include "workload/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "include/bpftrim/manifest.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// Enough rounds find any bias, such as that of where an allocator puts every other load. Those are smaller than this.
constexpr double kSmallestShare = 0.01;
/// More would show only such a bias.
constexpr std::size_t kMostRounds = 1000;

/// The largest k for which at most (1 - confidence) / 2 of all series of `count` coin tosses have fewer than k heads.
std::size_t tail_length(std::size_t count) {
  double log_chance = -static_cast<double>(count) * std::log(2.0);
  double tail = 0;
  for (std::size_t heads = 0;; ++heads) {
    tail += std::exp(log_chance);
    if (tail > (1 - kConfidence) / 2) return heads;
    log_chance += std::log(static_cast<double>(count - heads) / static_cast<double>(heads + 1));
  }
}

std::optional<std::string> output_difference(const TestOutput& first, const TestOutput& second) {
  if (first.result != second.result)
    return fmt::format("returns {}, not {}", static_cast<int>(second.result), static_cast<int>(first.result));
  if (first.packet.size() != second.packet.size())
    return fmt::format("comes out with {} bytes, not {}", second.packet.size(), first.packet.size());
  if (first.packet != second.packet) {
    const auto offset = std::ranges::mismatch(first.packet, second.packet).in1 - first.packet.begin();
    return fmt::format("comes out different at byte {}", offset);
  }
  if (first.context != second.context) return "leaves a different context";
  return std::nullopt;
}

bool agree_on(const std::string& map, const TestRun& first, const TestRun& second) {
  return std::ranges::equal(std::ranges::equal_range(first.maps, map, {}, &MapEntry::map),
                            std::ranges::equal_range(second.maps, map, {}, &MapEntry::map));
}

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

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples.at((samples.size() - 1) / 2) + samples.at(samples.size() / 2)) / 2;
}

Interval median_interval(std::vector<double> samples) {
  const std::size_t tail = tail_length(samples.size());
  if (tail == 0) return {};
  std::ranges::sort(samples);
  return {samples[tail - 1], samples[samples.size() - tail]};
}

Difference paired_difference(const std::vector<double>& base, const std::vector<double>& other) {
  std::vector<double> differences(base.size());
  std::ranges::transform(other, base, differences.begin(), std::minus());
  Difference difference{median(differences), median_interval(differences)};
  difference.is_measurable = (difference.interval.low > 0 || difference.interval.high < 0) &&
                             std::abs(difference.nanoseconds) >= kSmallestShare * median(base);
  return difference;
}

std::optional<std::string> run_difference(std::span<const TestRun> firsts, std::span<const TestRun> seconds) {
  const TestRun& first = firsts.front();
  const TestRun& second = seconds.front();
  const auto always_differ = [&](const auto& agrees) {
    return std::ranges::all_of(firsts, agrees) && std::ranges::none_of(seconds, agrees);
  };
  for (std::size_t i = 0; i < first.outputs.size(); ++i) {
    if (!always_differ([&](const TestRun& run) { return run.outputs.at(i) == first.outputs[i]; })) continue;
    if (const auto how = output_difference(first.outputs[i], second.outputs.at(i)))
      return fmt::format("packet {} {}", i + 1, *how);
  }
  std::set<std::string> maps;
  for (const TestRun* run : {&first, &second}) {
    for (const MapEntry& entry : run->maps) maps.insert(entry.map);
  }
  for (const char* own : {BPFTRIM_TABLES, BPFTRIM_GUARD, BPFTRIM_STATE, BPFTRIM_SAMPLES}) maps.erase(own);
  for (const std::string& map : maps) {
    if (always_differ([&](const TestRun& run) { return agree_on(map, first, run); }))
      return fmt::format("map {} ends with different contents", map);
  }
  return std::nullopt;
}

std::optional<std::string> timing_obstacle(Kernel& kernel, const Contestant& contestant) {
  if (kernel.is_emulated()) return emulation_notice(kernel);
  return run_obstacle(kernel, contestant);
}

Comparison compare_times(Kernel& kernel, const std::vector<Contestant>& contestants, const Workload& workload,
                         const TimeLimit& limit) {
  std::vector<Trial> trials;
  trials.reserve(contestants.size());
  for (const Contestant& each : contestants) trials.push_back(trial_for(each, workload));
  return compare_trials(kernel, contestants, trials, limit);
}

Comparison compare_trials(Kernel& kernel, const std::vector<Contestant>& contestants, const std::vector<Trial>& trials,
                          const TimeLimit& limit) {
  if (kernel.is_emulated()) throw EnvironmentError(emulation_notice(kernel));
  const auto start = std::chrono::steady_clock::now();
  const auto has_time_after = [&](std::size_t rounds) {
    return rounds < kMostRounds && (std::chrono::steady_clock::now() - start) * (rounds + 1) / rounds < limit.time;
  };

  Comparison comparison;
  std::vector<std::vector<double>> samples(contestants.size());
  do {
    for (const std::size_t i : order_of_round(comparison.rounds++, contestants.size())) {
      const Contestant& each = contestants[i];
      samples[i].push_back(kernel.time(each.object, each.program, trials[i], each.setup).nanoseconds);
    }
  } while (comparison.rounds < limit.fewest_rounds || has_time_after(comparison.rounds));

  for (const std::vector<double>& series : samples)
    comparison.versions.push_back(
        {median(series), paired_difference(samples.front(), series), median_interval(series)});
  return comparison;
}

std::optional<std::string> compare_results(Kernel& kernel, const Contestant& first, const Contestant& second,
                                           const Workload& workload) {
  const auto run = [&](const Contestant& each) {
    return kernel.run_trial(each.object, each.program, trial_for(each, workload), each.setup);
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
