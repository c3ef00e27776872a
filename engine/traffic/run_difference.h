#pragma once

#include <optional>
#include <string>

#include "kernel/kernel.h"

namespace bpftrim {

/// The first thing that two runs on the same inputs disagree on, such as "packet 3 returns 2, not 1". Outputs and maps
/// on which `repeat`, a second run of the first program, disagrees with `first` hold times or random numbers, and are
/// passed over, as is the private state of a specialized object.
std::optional<std::string> run_difference(const TestRun& first, const TestRun& second, const TestRun& repeat);

inline std::optional<std::string> run_difference(const TestRun& first, const TestRun& second) {
  return run_difference(first, second, first);
}

}  // namespace bpftrim
