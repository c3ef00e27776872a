#pragma once

#include <optional>
#include <span>
#include <string>

#include "kernel/kernel.h"

namespace bpftrim {

/// The first thing that two programs disagree on, such as "packet 3 returns 2, not 1", given runs of each on the same
/// inputs. An output or a map holds times or random numbers, and is passed over, if it varies among the `firsts` or if
/// one of the `seconds` agrees with them. So is the private state of a specialized object.
std::optional<std::string> run_difference(std::span<const TestRun> firsts, std::span<const TestRun> seconds);

inline std::optional<std::string> run_difference(const TestRun& first, const TestRun& second) {
  return run_difference({&first, 1}, {&second, 1});
}

}  // namespace bpftrim
