#pragma once

#include <set>

#include "passes/objective.h"
#include "passes/view.h"
#include "proof/step/checker.h"

namespace bpftrim {

/// A step that has landed, with the lines that each of its edits removed.
struct LandedStep {
  Step step;
  std::vector<Code> removed;
  /// The picoseconds that it and the steps before it have taken off a run, as far as this search has seen.
  double time_gained = 0;
  /// It is of use only with the next step.
  bool is_preparation = false;

  [[nodiscard]] int slots_saved() const;
};

/// A function and the steps that have changed it so far. Each was proved against the version before it.
class FunctionHistory {
 public:
  /// `compiled` has no steps yet.
  FunctionHistory(Proved compiled, const SearchOptions& options);

  [[nodiscard]] const View& view() const { return *view_; }
  [[nodiscard]] const std::shared_ptr<const View>& shared_view() const { return view_; }
  [[nodiscard]] const TypedCode& compiled() const { return proved_.original(); }
  [[nodiscard]] const std::vector<LandedStep>& steps() const { return steps_; }
  [[nodiscard]] const SearchOptions& options() const { return *options_; }
  [[nodiscard]] const Proved& proved() const { return proved_; }
  /// The same code with no history, for trying steps that are not meant to be kept.
  [[nodiscard]] FunctionHistory scratch_copy() const;

  /// Lands a step if the checker proves it and it keeps to the ISA level. Size, time and verifiers are the
  /// `StepAcceptor`'s concern.
  std::optional<Failure> take(Step step, Solver& solver);
  [[nodiscard]] double time_gained() const { return steps_.empty() ? 0 : steps_.back().time_gained; }
  /// Credits the last step with some time.
  void add_gain(double picoseconds) { steps_.back().time_gained += picoseconds; }
  /// Goes back to the code after the first `count` steps.
  void truncate(std::size_t count);

  /// Runs `attempt`, and takes back the steps that it landed if it fails.
  template <class Attempt>
  std::optional<Failure> all_or_nothing(Attempt attempt) {
    std::shared_ptr<const View> view = view_;
    Proved proved = proved_;
    const std::size_t count = steps_.size();
    std::optional<Failure> failure = attempt();
    if (failure) {
      view_ = std::move(view);
      proved_ = std::move(proved);
      steps_.resize(count);
    }
    for (std::size_t i = count; i + 1 < steps_.size(); ++i) steps_[i].is_preparation = true;
    return failure;
  }

  /// Compiled slots whose instructions, and those made from them, no step may replace.
  std::set<std::uint32_t> banned;
  /// Whether the proposers have been over all of it at least once.
  bool was_swept = false;
  /// How many steps it had when a full sweep last found nothing more.
  std::optional<std::size_t> settled_at;

 private:
  FunctionHistory(Proved start, const SearchOptions& options, std::shared_ptr<const View> view);

  const SearchOptions* options_;
  Proved proved_;
  std::shared_ptr<const View> view_;
  std::vector<LandedStep> steps_;
};

}  // namespace bpftrim
