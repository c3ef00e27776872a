#pragma once

#include "formats/rewrites/step_text.h"
#include "kernel/acceptance.h"
#include "passes/fuse/fuse.h"

// What the kernels that a result is for have to say about a fusion.

namespace bpftrim {

/// For `fit_fusion`. A run has an obstacle if it passes a limit of the `oldest` kernel that its members keep to, or if
/// a kernel does not accept it. `kernels` must outlive the result.
RunObstacle load_obstacles(KernelVersion oldest, const Kernels& kernels, std::vector<NamedSetup> setups);

/// Throws InputError unless the kernels accept each program of the linked object for that of its own input. Only then
/// may the linked object stand for its inputs, as it does in `load_obstacles`.
void require_loads_after_linking(const std::vector<NamedObject>& inputs, const FusedObject& fused,
                                 const Kernels& kernels, const std::vector<NamedSetup>& setups);

/// A result is for `oldest` and all later kernels. The JITs for x86-64 and arm64 count a call of an empty slot before
/// Linux 6.12, and not since.
bool disagree_on_empty_calls(KernelVersion oldest, const Kernels& kernels);

}  // namespace bpftrim
