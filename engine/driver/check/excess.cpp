#include "driver/check/excess.h"

#include <fmt/core.h>

#include "driver/check/measure/stack.h"

namespace bpftrim {

std::optional<std::string> excess_of(const Input& input, const std::vector<std::size_t>& programs,
                                     const KernelLimits& limits) {
  const CallStacks stacks(input);
  for (const std::size_t program : programs) {
    const int bytes = total_bytes(stacks.deepest_chain(program, limits.frames));
    if (bytes > limits.stack_bytes)
      return fmt::format("it would take {} of the {} bytes of stack", bytes, limits.stack_bytes);
    const int maps = input.maps_of(program);
    if (maps > limits.maps) return fmt::format("it would use {} maps, and a program may use {}", maps, limits.maps);
  }
  return std::nullopt;
}

std::string refusal_by(const Kernel& kernel, const NamedSetup& named, const std::string& reason) {
  return fmt::format("Linux {} refuses it{}: {}", kernel.release(),
                     named.setup == LoadSetup{} ? "" : " under " + named.name, reason);
}

}  // namespace bpftrim
