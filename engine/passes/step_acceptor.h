#pragma once

#include <functional>
#include <string_view>

#include "passes/draft.h"
#include "passes/function_history.h"
#include "passes/history/implied_claims.h"

namespace bpftrim {

/// Proposers hand their steps in here. It lands those that are proved, better, and likely to verify.
class StepAcceptor {
 public:
  StepAcceptor(FunctionHistory& history, Solver& solver)
      : history_(history), solver_(solver), objective_(history.options()) {}

  /// Lands all of the changes, each as a step of its own, or none. Only together need they be better, but all before
  /// the last must keep their length. The acceptor finds their certificates.
  std::optional<Failure> substitute(std::string_view name, const std::vector<Change>& changes);

  /// What else than fewer slots makes an attempt worth keeping, where the goal is size.
  enum class TieBreak : std::uint8_t { None, Time, Stack };

  /// Runs `opening`, which lands steps that need not gain anything, and says whether it got through. Then lets
  /// `follow_up` exploit them. Keeps all of the steps if they are better together, else none. To save slots, they may
  /// spend time that earlier steps gained.
  bool attempt(const std::function<bool()>& opening, TieBreak tie_break = TieBreak::None);
  bool attempt(const Draft& draft, TieBreak tie_break = TieBreak::None) {
    return attempt([&] { return land(draft); }, tie_break);
  }
  /// Runs `opening`, and keeps its steps if it gets through and the function's gauge lets them pass. The caller has
  /// weighed their gain against their size.
  bool spend(const std::function<bool()>& opening);
  /// From now on, stores may overwrite a part of a spill, which verifiers allow only with CAP_PERFMON.
  void assume_perfmon() { has_perfmon_ = true; }
  /// From now on, an attempt is kept if it takes this much off the function's `WorkGauge`, and keeps to its bounds on
  /// size and time.
  void seek_less_work(double least_gain) { least_gain_ = least_gain; }
  /// What the gauge reads on the present code. There must be one.
  double work() { return work_on(shared_view()); }
  /// Whether this idea has not been tried on these lines yet. Asking counts as trying.
  bool is_new(std::string_view idea, Position at, std::uint64_t variant = 0);

  // For use within an attempt.
  bool land(const Draft& draft);
  bool land(const BlockMove& move);
  bool land(std::string_view name, const Change& change) { return !land_change(name, change); }
  /// For a step that was made for other code. It comes with its certificate, and is judged by its kind.
  bool land_reviewed(const Step& step);
  /// Finds a certificate for the edits of `step`, which make `change`, and lands it without asking the verifier model.
  std::optional<Failure> certify(Step step, const Change& change);
  /// Where a line stands that stood at `at` before the last step. For a removed line, that is where it would.
  [[nodiscard]] Position moved(Position at) const { return moved_.at(at); }
  /// Points `follow_up` to a line, after each step of the attempt. It gets the lines around each step anyway.
  void look_at(Position at) { focus_.watched.insert(at); }

  /// Looks for one more step around the lines in focus, and says whether it landed any. Its argument is how many
  /// attempts are under way.
  std::function<bool(int depth)> follow_up;
  /// Whether the outermost attempt has changed a segment, or what is live after it.
  [[nodiscard]] bool has_stirred(SegmentId id) const {
    return view().liveness().last_change_of(id) > first_generation_;
  }
  /// The last line in focus, which leaves it.
  std::optional<Position> next_in_focus();
  [[nodiscard]] std::set<Position> lines_in_focus() const { return focus_.pending; }

  [[nodiscard]] const View& view() const { return history_.view(); }
  [[nodiscard]] const std::shared_ptr<const View>& shared_view() const { return history_.shared_view(); }
  [[nodiscard]] const Objective& objective() const { return objective_; }
  [[nodiscard]] const SearchOptions& options() const { return history_.options(); }
  [[nodiscard]] const Rules& rules() const { return options().rules; }
  [[nodiscard]] bool is_banned(Position at) const {
    return view()[at].op != Op::Label && history_.banned.contains(view()[at].origin);
  }
  /// How often a line runs, by the cost model.
  [[nodiscard]] double runs(Position at) const { return cost().runs[view().graph().block_at(at)]; }
  /// Whether the workload has shown that a line hardly ever runs.
  [[nodiscard]] bool is_cold(Position at) const {
    return history_.weights && history_.weights->entries() * runs(at) < MeasuredWeights::kCold;
  }
  [[nodiscard]] double time_of(const Insn& insn) const { return static_cast<double>(objective_.costs().of(insn)); }

 private:
  struct Score {
    int slots = 0;
    int stack = 0;
    double time_gained = 0;
  };

  struct Focus {
    std::set<Position> pending;
    std::set<Position> watched;
  };

  [[nodiscard]] const Cost& cost() const { return view().cost(); }
  [[nodiscard]] Score score() const;
  [[nodiscard]] bool is_ahead_of(const Score& start, TieBreak tie_break) const;
  double work_on(const std::shared_ptr<const View>& version);
  std::optional<Failure> hold_to_gauge(const std::shared_ptr<const View>& start);
  [[nodiscard]] bool closes_loop_without_jump(const View& start) const;
  [[nodiscard]] bool is_banned(const Step& step) const;
  std::optional<Failure> all_or_nothing(const std::function<std::optional<Failure>()>& work);
  std::optional<Failure> land_change(std::string_view name, const Change& change);
  std::optional<Failure> take(const Step& step, std::optional<double> time_change = std::nullopt);
  void follow_lines(const View& before, const Step& step);

  FunctionHistory& history_;
  Solver& solver_;
  Objective objective_;
  bool has_perfmon_ = false;
  int depth_ = 0;
  int first_generation_ = 0;
  std::vector<Position> moved_;
  Focus focus_;
  std::set<std::uint64_t> tried_;
  std::optional<double> least_gain_;
  /// The last version that the gauge has read, and its reading.
  std::pair<std::shared_ptr<const View>, double> measured_;
};

}  // namespace bpftrim
