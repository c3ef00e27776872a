#pragma once

#include "check/kernel_limits.h"
#include "fuse/fuse.h"
#include "pipeline/kernel_check.h"

namespace bpftrim {

/// For `fit_fusion`. A run has an obstacle if it passes one of `limits` that its members keep to, or if a kernel
/// refuses it under a setup where that kernel loads them. `kernels` must outlive the result.
RunObstacle load_obstacles(KernelLimits limits, const Kernels& kernels, std::vector<NamedSetup> setups);

}  // namespace bpftrim
