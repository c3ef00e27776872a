#pragma once

#include <algorithm>
#include <memory>

#include "passes/fuse/stage.h"
#include "proof/splice/splice.h"

namespace bpftrim {

/// One function to be made.
struct RunPlan {
  std::string name;
  SpliceGoal goal;
  std::vector<Stage> stages;
  /// What a cut counts: the members of a chain, and otherwise the functions of the one stage.
  std::size_t length = 0;
};

struct FusionPlan {
  /// Of the inputs, linked.
  std::unique_ptr<TailGraph> graph;
  std::vector<RunPlan> runs;
  /// For a chain, the member whose section and prototype the new programs get. Otherwise each run replaces its member.
  std::optional<std::size_t> model;
  /// Programs that the result does without.
  std::set<std::size_t> dropped;
  /// All but its runs.
  FusionReport report;
};

/// Both throw InputError for what cannot be fused.
FusionPlan plan_tail_calls(const NamedObject& input, const Fusion& fusion);
FusionPlan plan_chain(const std::vector<NamedObject>& inputs, const Fusion& fusion);

/// Null if the run is not cut.
inline const FusionCut* cut_of(const Fusion& fusion, const std::string& run) {
  const auto found = std::ranges::find(fusion.cuts, run, &FusionCut::run);
  return found == fusion.cuts.end() ? nullptr : &*found;
}

}  // namespace bpftrim
