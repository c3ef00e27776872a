#include "driver/check/measure/stack.h"

#include <algorithm>

#include "bpf/typed_code.h"

namespace bpftrim {
namespace {

class ChainSearch {
 public:
  ChainSearch(const Input& input, const std::vector<int>& frame_bytes, FrameRounding rounding)
      : input_(input), frame_bytes_(frame_bytes), rounding_(rounding) {}

  const std::vector<StackFrame>& deepest_from(std::size_t index) {
    // The entry is made first, so that recursion, which no kernel loads, comes to an end.
    const auto [entry, is_new] = chains_.try_emplace(index);
    if (!is_new) return entry->second;
    std::vector<StackFrame> chain;
    for (const std::size_t callee : input_.function(index).callees) {
      const std::vector<StackFrame>& below = deepest_from(callee);
      if (total_bytes(below) > total_bytes(chain)) chain = below;
    }
    const int units = (frame_bytes_[index] + rounding_.unit - 1) / rounding_.unit;
    chain.insert(chain.begin(), {input_.function(index).name, std::max(units * rounding_.unit, rounding_.least)});
    return entry->second = std::move(chain);
  }

 private:
  const Input& input_;
  const std::vector<int>& frame_bytes_;
  FrameRounding rounding_;
  std::map<std::size_t, std::vector<StackFrame>> chains_;
};

int frame_of(const Function& function) {
  if (function.untouchable) return 0;
  return TypedCode(function.code, std::make_shared<Environment>(function.environment)).stack_depth();
}

}  // namespace

int total_bytes(const std::vector<StackFrame>& frames) {
  int sum = 0;
  for (const StackFrame& frame : frames) sum += frame.bytes;
  return sum;
}

CallStacks::CallStacks(const Input& input) : input_(input) {
  for (const Function& function : input.object.functions()) frame_bytes_.push_back(frame_of(function));
}

std::vector<StackFrame> CallStacks::deepest_chain(std::size_t program, FrameRounding rounding) const {
  return ChainSearch(input_, frame_bytes_, rounding).deepest_from(program);
}

}  // namespace bpftrim
