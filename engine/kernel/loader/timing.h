#pragma once

#include <vector>

#include "kernel/kernel.h"
#include "support/descriptor.h"

namespace bpftrim {

/// The measurement that `Kernel::time` describes. `empty` is a program of the same type that only returns.
Timing time_runs(const Descriptor& program, const Descriptor& empty, const std::vector<TestInput>& inputs);

}  // namespace bpftrim
