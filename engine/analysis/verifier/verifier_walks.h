#pragma once

#include <vector>

#include "analysis/values/values.h"

namespace bpftrim {

/// One way for a verifier to arrive at some code.
struct VerifierWalk {
  Evaluator start;
  Knowledge knowledge;
  Sampling sampling = Sampling::None;

  [[nodiscard]] bool has_constants() const { return sampling == Sampling::Constants; }
};

/// A verifier may know little or much when it gets to `begin`, and may be the oldest or the newest. `truth` and
/// `oldest` are the function's values by `Knowledge::truth` and by the knowledge of `oldest_version`. The first walk
/// knows least.
std::vector<VerifierWalk> verifier_walks(const TypedCode& code, const ValueAnalysis& truth, const ValueAnalysis& oldest,
                                         KernelVersion oldest_version, Position begin);

}  // namespace bpftrim
