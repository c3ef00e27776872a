#pragma once

#include "proof/checking.h"
#include "proof/splice/fusion_goal.h"
#include "smt/solver.h"

// Translation validation of fused programs. `check_splice` and `check_shortcuts` each prove one function, and
// `with_proved_runs` checks that the proofs together are of the fusion that the user asked for.

namespace bpftrim {

/// The final code of a fused function, which the checker has shown to behave as its goal.
class ProvedRun {
 public:
  [[nodiscard]] const SpliceGoal& goal() const { return goal_; }
  [[nodiscard]] const MixedCode& body() const { return body_; }
  /// Whether it may still make a tail call, itself or in a subprogram.
  [[nodiscard]] bool makes_real_calls() const { return makes_real_calls_; }
  [[nodiscard]] bool is_about(const TailGraph& graph) const { return graph_ == &graph; }

 private:
  friend ProvedRun check_splice(const TailGraph&, const SpliceGoal&, const Splice&, Solver&);
  friend ProvedRun check_shortcuts(const ProvedRun&, const Shortened&, Solver&);
  ProvedRun(const TailGraph& graph, SpliceGoal goal, Splice splice, MixedCode proved, bool makes_real_calls);

  const TailGraph* graph_;
  SpliceGoal goal_;
  Splice splice_;
  MixedCode body_;
  bool makes_real_calls_;
};

/// Throws Refused or TimedOut. The graph must outlive the result.
ProvedRun check_splice(const TailGraph& graph, const SpliceGoal& goal, const Splice& splice, Solver& solver);

/// Proves that `shortened` behaves as the `typed_splice` of the run's splice. Throws Refused.
ProvedRun check_shortcuts(const ProvedRun& run, const Shortened& shortened, Solver& solver);
/// The simulation on which that rests, for any function that leaves `spare` alone. Throws Refused.
void require_same_behaviour(const TypedCode& code, const Shortened& shortened, std::optional<Place> spare,
                            Solver& solver);

/// The splice's code as one function, whose references are those of its pieces, one after the other.
TypedCode typed_splice(const TailGraph& graph, const Splice& splice);
/// The splice's code with the function and the source line of each instruction.
MixedCode with_sources(const TailGraph& graph, const Splice& splice);

/// The fused object. Throws Refused unless the runs are those of the goal, and are right together.
Bytes with_proved_runs(const FusionGoal& goal, const std::vector<ProvedRun>& runs);
/// Only for asking kernels whether these runs load while others are still too large. It is no result: a chain's
/// missing runs only return.
Bytes with_runs_on_trial(const FusionGoal& goal, const std::vector<ProvedRun>& runs);

}  // namespace bpftrim
