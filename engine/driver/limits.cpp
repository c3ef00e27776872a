#include "driver/limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "bpf/helpers.h"
#include "bpf/typed_code.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr int kStackAboveTailCall = 256;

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
    chain.insert(chain.begin(), {input_.function(index).name, rounded_frame(index)});
    return entry->second = std::move(chain);
  }

  std::optional<int> bytes_above_tail_call(std::size_t index) {
    const auto [entry, is_new] = above_tail_calls_.try_emplace(index);
    if (!is_new) return entry->second;
    std::optional<int> most;
    for (const std::size_t callee : input_.function(index).callees) {
      most = std::max(most, bytes_above_tail_call(callee));
      if (std::ranges::count(input_.function(callee).code, make_helper_call(kTailCallHelper)) > 0)
        most = most.value_or(0);
    }
    return entry->second = most ? std::optional(*most + rounded_frame(index)) : std::nullopt;
  }

 private:
  [[nodiscard]] int rounded_frame(std::size_t index) const {
    return std::max((frame_bytes_[index] + rounding_.unit - 1) / rounding_.unit * rounding_.unit, rounding_.least);
  }

  const Input& input_;
  const std::vector<int>& frame_bytes_;
  FrameRounding rounding_;
  std::map<std::size_t, std::vector<StackFrame>> chains_;
  std::map<std::size_t, std::optional<int>> above_tail_calls_;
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

int CallStacks::bytes_above_tail_call(std::size_t program, FrameRounding rounding) const {
  return ChainSearch(input_, frame_bytes_, rounding).bytes_above_tail_call(program).value_or(0);
}

int KernelLimits::on(Metric metric) const {
  switch (metric) {
    case Metric::Instructions: return instructions;
    case Metric::VerifiedInstructions: return verified_instructions;
    case Metric::Stack: return stack_bytes;
    case Metric::Maps: return maps;
    case Metric::JitBytes:
    case Metric::Coverage:
    case Metric::Calls:
    case Metric::Time: break;
  }
  return 0;
}

std::optional<KernelVersion> version_of_release(std::string_view release) {
  Scanner in(release);
  const auto major = in.accept_numbered("");
  const auto minor = in.accept_numbered(".");
  if (!major || !minor) return std::nullopt;
  return KernelVersion{static_cast<int>(*major), static_cast<int>(*minor)};
}

KernelLimits limits_of(std::string_view release) {
  const std::optional<KernelVersion> version = version_of_release(release);
  KernelLimits limits;
  if (version && *version < KernelVersion{6, 9}) limits.frames = {.unit = 32, .least = 32};
  if (version && *version < KernelVersion{5, 2}) {
    limits.instructions = 4096;
    limits.verified_instructions = 131'072;
  }
  return limits;
}

std::optional<std::string> excess_of(const Input& input, const std::vector<std::size_t>& programs,
                                     const KernelLimits& limits) {
  const CallStacks stacks(input);
  for (const std::size_t program : programs) {
    const int bytes = total_bytes(stacks.deepest_chain(program, limits.frames));
    if (bytes > limits.stack_bytes)
      return fmt::format("it would take {} of the {} bytes of stack", bytes, limits.stack_bytes);
    if (const int above = stacks.bytes_above_tail_call(program, limits.frames); above >= kStackAboveTailCall)
      return fmt::format(
          "the callers of a function that makes a tail call would take {} bytes of stack, and must stay below {}",
          above, kStackAboveTailCall);
    const int maps = input.maps_of(program);
    if (maps > limits.maps) return fmt::format("it would use {} maps, and a program may use {}", maps, limits.maps);
  }
  return std::nullopt;
}

}  // namespace bpftrim
