#pragma once

#include <chrono>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workload/runs.h"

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

/// Why this kernel cannot time the program, if it cannot: it is emulated, or there is a `run_obstacle`.
std::optional<std::string> timing_obstacle(Kernel& kernel, const Contestant& contestant);

struct Comparison {
  struct Version {
    /// The median of its samples.
    double nanoseconds = 0;
    /// Against the first version.
    Difference difference;
    /// Of `nanoseconds`.
    Interval interval;
  };

  std::size_t rounds = 0;
  /// One for each contestant.
  std::vector<Version> versions;
};

struct TimeLimit {
  std::chrono::duration<double> time{3};
  /// Run even if they take longer than that. With fewer than `kFewestSamples`, no difference is measurable.
  std::size_t fewest_rounds = kFewestSamples;
};

/// Times two or more versions of a program, of which none has a `timing_obstacle`.
///
/// A machine's speed drifts by more than most rewrites gain, and two loads of one program differ as well. So a round
/// takes one sample of each version, each from a fresh load, and only samples of the same round are compared. The order
/// is reversed in every other round and rotated in between, so that no version gains from its place.
///
/// A sample loads every program that tail calls may lead to, unless `count_runs` has found which of them run.
///
/// Throws CannotRun, InputError if the kernel does not take the workload, and EnvironmentError if it is emulated.
Comparison compare_times(Kernel& kernel, const std::vector<Contestant>& contestants, const Workload& workload,
                         const TimeLimit& limit = {});

/// The same with a trial for each contestant, for versions whose maps differ.
Comparison compare_trials(Kernel& kernel, const std::vector<Contestant>& contestants, const std::vector<Trial>& trials,
                          const TimeLimit& limit);

/// How the second version's return values, packets or maps differ from the first's on the workload, if they do.
std::optional<std::string> compare_results(Kernel& kernel, const Contestant& first, const Contestant& second,
                                           const Workload& workload);

/// The first thing that two programs disagree on, such as "packet 3 returns 2, not 1", given runs of each on the same
/// inputs. An output or a map holds times or random numbers, and is passed over, if it varies among the `firsts` or if
/// one of the `seconds` agrees with them. So is the private state of a specialized object.
std::optional<std::string> run_difference(std::span<const TestRun> firsts, std::span<const TestRun> seconds);

inline std::optional<std::string> run_difference(const TestRun& first, const TestRun& second) {
  return run_difference({&first, 1}, {&second, 1});
}

}  // namespace bpftrim
