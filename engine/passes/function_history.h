#pragma once

#include <set>
#include <span>

#include "passes/history/patch.h"
#include "passes/objective.h"
#include "passes/view.h"
#include "proof/step/checker.h"

namespace bpftrim {

/// A step that has landed.
struct LandedStep {
  /// Without its certificate. Steps that were proved together have the positions of the code before them all.
  Step step;
  /// The lines that each of its edits removed.
  std::vector<Code> removed;
  Patch patch;
  /// The origins of the instructions that it added.
  std::vector<std::uint32_t> written;
  /// For each edit that only deletes, the origin of an instruction that runs whenever the deleted ones did.
  std::vector<std::uint32_t> witnesses;
  /// The picoseconds that it and the steps before it have taken off a run, as far as this search has seen.
  double time_gained = 0;
  /// How many proofs there were before its own.
  std::size_t proof = 0;

  [[nodiscard]] int slots_saved() const;
};

/// How far the search of a function has come, so that a later run can go on from there.
struct SearchEffort {
  /// The stages are the two sweeps, and then the rounds of chains.
  static constexpr int kFirstSweep = 0;
  static constexpr int kSecondSweep = 1;
  static constexpr int kFirstRound = 2;
  static constexpr int kConverged = 6;

  int stage = kFirstSweep;
  /// What is done of that stage. It grows, in the stage's own unit.
  std::uint32_t done = 0;

  auto operator<=>(const SearchEffort&) const = default;
  /// Whether the proposers have been over all of the function at least once.
  [[nodiscard]] bool has_visited() const { return stage > kFirstSweep; }
  [[nodiscard]] bool has_converged() const { return stage == kConverged; }
};

class WorkGauge;

/// What a search knows of a function besides its steps.
struct SearchState {
  /// Compiled slots whose instructions, and those made from them, no step may replace.
  std::set<std::uint32_t> banned;
  /// Patches of other versions, which are tried before anything else.
  std::vector<Patch> hints;
  SearchEffort effort;
  /// Whether a full sweep has found nothing more since the last step.
  bool is_settled = false;
  /// The share of a verifier's limit that a program with this function uses.
  double urgency = 0;
  /// If there is one, no step may raise what it measures.
  std::shared_ptr<const WorkGauge> gauge;
  /// How it ran on the user's workload, if that is known. `FunctionHistory::weigh` sets it.
  std::shared_ptr<const MeasuredWeights> weights;
  /// With weights, the hashes of the versions that attempts have led to. A step can shift the estimate of how often
  /// blocks run, so that it and its reverse both seem to gain.
  std::set<std::uint64_t> versions;
};

/// A function and the steps that have changed it so far. Each was proved against the version before it.
class FunctionHistory : public SearchState {
 public:
  /// `compiled` has no steps yet.
  FunctionHistory(Proved compiled, const SearchOptions& options);

  [[nodiscard]] const View& view() const { return *view_; }
  [[nodiscard]] const std::shared_ptr<const View>& shared_view() const { return view_; }
  [[nodiscard]] const TypedCode& compiled() const { return proved_.original(); }
  [[nodiscard]] const std::vector<LandedStep>& steps() const { return steps_; }
  [[nodiscard]] std::vector<Patch> patches_from(std::size_t first) const;
  [[nodiscard]] const SearchOptions& options() const { return *options_; }
  [[nodiscard]] const Proved& proved() const { return proved_; }
  /// The code after the first `count` steps.
  [[nodiscard]] Proved proved_after(std::size_t count) const;
  /// The same code with no history, for trying steps that are not meant to be kept.
  [[nodiscard]] FunctionHistory scratch_copy() const;
  /// A copy that another thread can search while this one is searched.
  [[nodiscard]] FunctionHistory fork() const;
  [[nodiscard]] FunctionHistory without_steps() const { return {proved_.after(0), *options_}; }
  /// For another history of the same code.
  void take_over_search(const FunctionHistory& other);

  /// From now on, blocks are weighted by how often the compiled code ran.
  void weigh(const RunCounts& counts);

  /// Lands a step if the checker proves it and it keeps to the ISA level. Size, time and verifiers are the
  /// `StepAcceptor`'s concern.
  std::optional<Failure> take(Step step, Solver& solver);

  struct Setback {
    /// Which of the patches it is.
    std::size_t index = 0;
    /// Nothing if the code does not have its lines.
    std::optional<Failure> failure;
  };
  /// Lands patches in order, up to the first that fails. Those that are independent are proved together.
  std::optional<Setback> take_all(std::span<const Patch> patches, Solver& solver);

  [[nodiscard]] double time_gained() const { return steps_.empty() ? 0 : steps_.back().time_gained; }
  /// Credits the last step with some time.
  void add_gain(double picoseconds) { steps_.back().time_gained += picoseconds; }
  void mark_preparation(std::size_t step, bool is_one) { steps_.at(step).patch.is_preparation = is_one; }
  /// Goes back to the code after the first `count` steps, which is then to be searched anew.
  void truncate(std::size_t count);

  /// Runs `attempt`, and takes back the steps that it landed if it fails.
  template <class Attempt>
  std::optional<Failure> all_or_nothing(Attempt attempt) {
    std::shared_ptr<const View> view = view_;
    Proved proved = proved_;
    const std::size_t count = steps_.size();
    const bool was_settled = is_settled;
    std::optional<Failure> failure = attempt();
    if (failure) {
      view_ = std::move(view);
      proved_ = std::move(proved);
      steps_.resize(count);
      is_settled = was_settled;
    }
    for (std::size_t i = count; i + 1 < steps_.size(); ++i) mark_preparation(i, true);
    return failure;
  }

 private:
  FunctionHistory(Proved start, const SearchOptions& options, std::shared_ptr<const View> view);

  [[nodiscard]] std::shared_ptr<const View> new_view() const;
  /// Proves `whole`, which is all of `parts` together. Each gets its patch from `patches`, or else a new one.
  std::optional<Failure> take(const Step& whole, std::vector<Step> parts, std::span<const Patch> patches,
                              Solver& solver);

  const SearchOptions* options_;
  Proved proved_;
  std::shared_ptr<const View> view_;
  std::vector<LandedStep> steps_;
};

}  // namespace bpftrim
