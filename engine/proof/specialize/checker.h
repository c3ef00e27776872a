#pragma once

#include "proof/specialize/goal.h"
#include "proof/specialize/rules.h"
#include "smt/solver.h"

namespace bpftrim {

/// The final code of a function, and its certificate.
struct ResidualFunction {
  Unfolding unfolding;
  Code code;
};

/// The elements of the map that only samplers use.
struct SampleArray {
  std::uint32_t count = 0;
  std::uint32_t size = 0;
};

/// All that a pass proposes for one object. Nothing in it is trusted. Functions go by their index.
struct SpecializationProposal {
  PrivateData data;
  std::map<std::size_t, FunctionPlan> plans;
  /// Those that change. Each has a plan.
  std::map<std::size_t, ResidualFunction> functions;
  SampleArray samples;
};

/// A specialization that the checker has accepted. It points to its goal.
class ProvedSpecialization {
 public:
  [[nodiscard]] const SpecializationGoal& goal() const { return *goal_; }
  [[nodiscard]] const PrivateData& data() const { return data_; }
  [[nodiscard]] SampleArray samples() const { return samples_; }
  /// Those that change, with their final code.
  [[nodiscard]] const std::map<std::size_t, UnfoldedFunction>& functions() const { return functions_; }
  /// The snapshots that the code depends on, in the order of the goal.
  [[nodiscard]] const std::set<const SnapshotModel*>& relied_on() const { return relied_on_; }
  /// The keys of each partial model that some probe has a copy for.
  [[nodiscard]] const std::map<const SnapshotModel*, std::set<Bytes>>& copied_keys() const { return copied_keys_; }

 private:
  friend class SpecializationChecker;
  ProvedSpecialization(const SpecializationGoal& goal, const SpecializationProposal& proposal)
      : goal_(&goal), data_(proposal.data), samples_(proposal.samples) {}

  const SpecializationGoal* goal_;
  PrivateData data_;
  SampleArray samples_;
  std::map<std::size_t, UnfoldedFunction> functions_;
  std::set<const SnapshotModel*> relied_on_;
  std::map<const SnapshotModel*, std::set<Bytes>> copied_keys_;
};

/// Throws Refused or TimedOut.
ProvedSpecialization check_specialization(const SpecializationGoal& goal, const SpecializationProposal& proposal,
                                          Solver& solver);

/// Throws Refused unless `laid_out` is `residual` up to jumps, the order of blocks and inverted branches, and has no
/// fast call. `compiled` is the function that both stand for.
void check_layout(CodeView residual, CodeView laid_out, const TypedCode& compiled);

/// The object with the proved code, its private sections, its manifest and the given constants.
Object specialized_object(const ProvedSpecialization& proved);

}  // namespace bpftrim
