#include "workload/statistics.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace bpftrim {
namespace {

/// Enough rounds find any bias, such as that of where an allocator puts every other load. Those are smaller than this.
constexpr double kSmallestShare = 0.01;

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

}  // namespace bpftrim
