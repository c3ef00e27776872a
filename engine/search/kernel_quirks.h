#pragma once

#include "analysis/state_comparison.h"
#include "prove/step.h"
#include "search/view.h"

namespace bpftrim {

/// Some kernels refuse a few instructions, or run them otherwise than the ISA says, and programs may be written around
/// that. This objects if `after` has more such lines than `before`. It also holds the bounds of offsets and
/// sizes throughout the function against those before.
Objection objection_to_quirks(const View& before, const Step& step, const View& after, KernelVersion oldest);

}  // namespace bpftrim
