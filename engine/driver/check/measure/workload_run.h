#pragma once

#include <optional>
#include <string>

#include "workload/comparison.h"

namespace bpftrim {

/// The calls or the nanoseconds of one run of a program, as a mean over a workload.
struct RunFigure {
  std::optional<double> value;
  /// What the noise leaves possible. For a figure that does not vary, both ends are `value`.
  Interval interval;
  std::optional<double> base;
  /// Against `base`. A time's is the median of paired differences, and need not be `value` less `base`.
  double growth = 0;
  /// The growth that is beyond doubt. It is positive only if `has_changed`.
  double least_growth = 0;
  /// Whether `growth` is beyond the noise.
  bool has_changed = false;
  /// Why there is no `value`, or else why a program that the base has lacks `base`.
  std::string obstacle;
};

/// One program on one declared workload and one kernel, with all that it tail-calls.
struct WorkloadRun {
  std::string workload;
  std::string kernel;
  std::string configuration;
  /// Of all that the workload consists of. Calls of a saved report are compared only if it is the same.
  std::string digest;
  bool is_emulated = false;
  RunFigure calls;
  RunFigure time;
};

/// "12" or "12.25" calls, and "903.4" nanoseconds.
std::string calls_text(double calls);
std::string nanoseconds_text(double nanoseconds);

}  // namespace bpftrim
