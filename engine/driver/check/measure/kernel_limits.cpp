#include "driver/check/measure/kernel_limits.h"

#include "support/scanner.h"

namespace bpftrim {

int KernelLimits::on(Metric metric) const {
  switch (metric) {
    case Metric::Instructions: return instructions;
    case Metric::VerifiedInstructions: return verified_instructions;
    case Metric::Stack: return stack_bytes;
    case Metric::Maps: return maps;
    case Metric::JitBytes: break;
  }
  return 0;
}

KernelLimits limits_of(std::string_view release) {
  Scanner in(release);
  const auto major = in.accept_numbered("");
  const auto minor = in.accept_numbered(".");
  const auto is_before = [&](std::uint32_t then_major, std::uint32_t then_minor) {
    return major && minor && std::pair(*major, *minor) < std::pair(then_major, then_minor);
  };
  KernelLimits limits;
  if (is_before(6, 9)) limits.frames = {.unit = 32, .least = 32};
  if (is_before(5, 2)) {
    limits.instructions = 4096;
    limits.verified_instructions = 131'072;
  }
  return limits;
}

}  // namespace bpftrim
