#pragma once

#include "driver/check/measure/kernel_limits.h"
#include "driver/input.h"
#include "kernel/kernel.h"

// Why code that has grown will not do.

namespace bpftrim {

/// The first limit on stack or maps that one of `programs` passes, if one does.
std::optional<std::string> excess_of(const Input& input, const std::vector<std::size_t>& programs,
                                     const KernelLimits& limits);

/// "Linux 6.1.0 refuses it under debug: " and the reason.
std::string refusal_by(const Kernel& kernel, const NamedSetup& named, const std::string& reason);

}  // namespace bpftrim
