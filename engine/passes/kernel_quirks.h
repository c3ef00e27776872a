#pragma once

#include "analysis/verifier/state_comparison.h"
#include "passes/view.h"
#include "proof/step/step.h"

namespace bpftrim {

/// Some kernels refuse a few instructions, or run them otherwise than the ISA says, and programs may be written around
/// that. This objects if `after` has more such lines than `before`. It also holds the bounds of offsets and
/// sizes throughout the function against those before.
Objection objection_to_quirks(const View& before, const Step& step, const View& after, KernelVersion oldest);

}  // namespace bpftrim
