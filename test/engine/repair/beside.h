#pragma once

#include <string>

#include "kernel/kernel.h"

namespace bpftrim {

struct RunsBeside {
  /// Those whose outcome does not change from one run of the original to the next.
  int inputs = 0;
  int differences = 0;
};

/// Runs a program of two objects on the same seeded inputs, and compares results, packets, contexts and maps. It runs
/// none if the kernel cannot test-run its type. Both must load.
RunsBeside run_beside(Kernel& kernel, const Object& original, const Object& result, const std::string& program);

/// An input for a raw tracepoint.
TestInput with_arguments(std::uint64_t first, std::uint64_t second = 0);

}  // namespace bpftrim
