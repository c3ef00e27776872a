#pragma once

#include <string_view>

#include "driver/check/measure/stack.h"
#include "formats/config/budget.h"

namespace bpftrim {

/// What a kernel allows one program of a privileged user.
struct KernelLimits {
  int instructions = 1'000'000;
  int verified_instructions = 1'000'000;
  int stack_bytes = kStackSize;
  int maps = 64;
  FrameRounding frames{.unit = 16};

  /// Zero for a metric that has no limit.
  [[nodiscard]] int on(Metric metric) const;
};

/// By the version in `uname -r`. A vendor's kernel with later changes may allow more. The default is the newest.
KernelLimits limits_of(std::string_view release);

}  // namespace bpftrim
