#pragma once

#include "driver/check/measure/kernel_limits.h"
#include "driver/kernel_check.h"
#include "passes/fuse/fuse.h"

namespace bpftrim {

/// For `fit_fusion`. A run has an obstacle if it passes one of `limits` that its members keep to, or if a kernel
/// refuses it under a setup where that kernel loads them. `kernels` must outlive the result.
RunObstacle load_obstacles(KernelLimits limits, const Kernels& kernels, std::vector<NamedSetup> setups);

/// Throws InputError if a kernel refuses a program of the linked object, and loads it from its own input. Only then
/// may the linked object stand for its inputs, as it does in `load_obstacles`.
void require_loads_after_linking(const std::vector<NamedObject>& inputs, const LinkedObject& linked,
                                 const Kernels& kernels, const std::vector<NamedSetup>& setups);

}  // namespace bpftrim
