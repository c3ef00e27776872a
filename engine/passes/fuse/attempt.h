#pragma once

#include "passes/fuse/fuse.h"
#include "smt/solver.h"

namespace bpftrim {

/// A fusion of which some runs may not have been made. Their functions are then of no use.
struct FusionAttempt {
  struct Run {
    /// As a cut counts it.
    std::size_t length = 0;
    std::optional<std::string> obstacle;
  };
  FusedObject fused;
  /// One for each run of the report.
  std::vector<Run> runs;
};

FusionAttempt attempt_fusion(const std::vector<NamedObject>& inputs, const Fusion& fusion, VerdictCache& cache);

}  // namespace bpftrim
