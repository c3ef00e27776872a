#pragma once

#include <cstddef>
#include <limits>
#include <vector>

namespace bpftrim {

constexpr double kConfidence = 0.99;
/// With fewer, not even the smallest and the largest sample enclose the median with that confidence.
constexpr std::size_t kFewestSamples = 8;

struct Interval {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

/// Requires a sample.
double median(std::vector<double> samples);

/// Two of the samples that enclose the median of their distribution with `kConfidence`, whatever its shape. This is
/// the sign test turned into an interval. It is unbounded if there are too few samples.
Interval median_interval(std::vector<double> samples);

/// How one series of times differs from another, in nanoseconds. Negative is faster.
struct Difference {
  /// The median of the differences within each round.
  double nanoseconds = 0;
  Interval interval;
  /// Whether the interval excludes zero, and the difference is at least 1% of the base's time.
  bool is_measurable = false;
};

/// Element n of each series is from round n. Requires a round.
Difference paired_difference(const std::vector<double>& base, const std::vector<double>& other);

}  // namespace bpftrim
