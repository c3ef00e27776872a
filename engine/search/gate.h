#pragma once

#include <string_view>

#include "analysis/habits.h"
#include "search/progress.h"

namespace bpftrim {

/// Where proposers hand in their ideas. It lands those that are proved, better, and likely to verify.
class Gate {
 public:
  Gate(Progress& progress, Solver& solver) : progress_(progress), solver_(solver), objective_(progress.options()) {}

  /// New code for a run of lines without labels, with the same calls and jumps.
  struct Change {
    Position begin = 0;
    Position end = 0;
    Code replacement;
  };

  /// Lands all of the changes, each as a step of its own, or none. Only together need they be better, but all before
  /// the last must keep their length. The gate finds their certificates.
  std::optional<Failure> substitute(std::string_view name, const std::vector<Change>& changes);

  /// Lands a step, with its proposer's certificate, that leaves what each path computes as it is: one that only
  /// renames registers or moves jumps. To save slots, it may spend time that earlier steps gained.
  std::optional<Failure> reshape(Step step);

  [[nodiscard]] const View& view() const { return progress_.view(); }
  [[nodiscard]] const Objective& objective() const { return objective_; }
  [[nodiscard]] const SearchOptions& options() const { return progress_.options(); }

 private:
  std::optional<Failure> land(std::string_view name, const Change& change);
  std::optional<Failure> find_facts(Step& step, const Substitution& change);
  [[nodiscard]] bool is_banned(const Step& step) const;

  Progress& progress_;
  Solver& solver_;
  Objective objective_;
};

}  // namespace bpftrim
