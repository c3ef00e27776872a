#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/input.h"
#include "formats/config/budget.h"
#include "formats/rewrites/step_text.h"

// The limits of kernels that can be checked without loading anything.

namespace bpftrim {

struct StackFrame {
  std::string function;
  int bytes = 0;
  bool operator==(const StackFrame&) const = default;
};

/// A frame counts as a multiple of `unit` bytes, and as at least `least`. The default is as the code uses it.
struct FrameRounding {
  int unit = 1;
  int least = 0;
};

int total_bytes(const std::vector<StackFrame>& frames);

/// The stack that the functions of one object use.
class CallStacks {
 public:
  explicit CallStacks(const Input& input);

  /// The chain of calls from a program that takes the most stack. Rounding can make another chain the deepest.
  [[nodiscard]] std::vector<StackFrame> deepest_chain(std::size_t program, FrameRounding rounding) const;
  /// The most stack that the callers of a subprogram with a tail call take together. Zero if there is no such call.
  [[nodiscard]] int bytes_above_tail_call(std::size_t program, FrameRounding rounding) const;

 private:
  const Input& input_;
  std::vector<int> frame_bytes_;
};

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

/// The version that `uname -r` starts with, if it starts with one.
std::optional<KernelVersion> version_of_release(std::string_view release);

/// The first limit on stack or maps that one of `programs` passes, if one does.
std::optional<std::string> excess_of(const Input& input, const std::vector<std::size_t>& programs,
                                     const KernelLimits& limits);

}  // namespace bpftrim
