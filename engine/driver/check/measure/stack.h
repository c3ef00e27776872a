#pragma once

#include <string>
#include <vector>

#include "driver/input.h"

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

 private:
  const Input& input_;
  std::vector<int> frame_bytes_;
};

}  // namespace bpftrim
