#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "analysis/values/evaluator.h"

namespace bpftrim {

/// Abstract interpretation of a function: known bits, ranges and equalities at every program point, to a fixed point.
/// It goes only as far as it is asked to. Threads may share it.
class ValueAnalysis {
 public:
  /// `code` must outlive the analysis.
  ValueAnalysis(const TypedCode& code, const Knowledge& knowledge);
  /// Keeps what still holds of the analysis of the version from which `code` was made.
  ValueAnalysis(const TypedCode& code, const ValueAnalysis& earlier);

  /// An evaluator that stands before a reachable instruction.
  [[nodiscard]] Evaluator at(Position position) const;
  /// The state before a reachable segment. Versions share the object for as long as it is right.
  [[nodiscard]] const State& head_of(SegmentId id) const;

 private:
  using SharedState = std::shared_ptr<const State>;

  /// What a segment makes of one state.
  struct Transfer {
    std::shared_ptr<const SegmentTypes> types;
    SharedState head;
    /// On the edge to the next line, and on that of its jump.
    SharedState next;
    SharedState taken;
    /// For the first segment of a block: the states on the edges into it, of which `head` is the join.
    std::vector<SharedState> entering;
  };

  void solve(const FlowStage& stage) const;
  [[nodiscard]] bool is_solved(BlockId id) const;
  void solve_block(BlockId id) const;
  bool keeps_invariants(const FlowStage& stage) const;
  void solve_loop(const FlowStage& stage) const;
  void run_block(BlockId id, SharedState head) const;
  void note_entering(BlockId id) const;
  template <class Visit>
  void for_each_edge(BlockId to, Visit visit) const;
  [[nodiscard]] SharedState arriving(BlockId id, const SharedState& head, const SharedState& state, bool widens) const;
  [[nodiscard]] Evaluator evaluator_at(SegmentId id, const State& head) const;

  const TypedCode& code_;
  Knowledge knowledge_;
  mutable std::mutex mutex_;
  /// By segment. Those of the blocks whose turn is `solved_blocks_` or later are left from other versions.
  mutable std::vector<std::shared_ptr<const Transfer>> transfers_;
  mutable std::atomic<std::size_t> solved_blocks_ = 0;
  mutable std::size_t solved_stages_ = 0;
};

}  // namespace bpftrim
