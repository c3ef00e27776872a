#pragma once

#include "analysis/verifier/state_comparison.h"
#include "passes/function_history.h"

namespace bpftrim {

/// What today's verifier model has against a proved step that was recorded under an older one. `before` and `after` are
/// the code on either side of it.
Objection review_step(const View& before, const Step& step, const View& after, KernelVersion oldest_kernel);

}  // namespace bpftrim
