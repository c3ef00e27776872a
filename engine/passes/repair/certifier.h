#pragma once

#include <functional>
#include <set>

#include "passes/certificates/certify.h"
#include "passes/function_history.h"

namespace bpftrim {

/// Finds certificates for steps that rest on more than the value analysis knows, such as a relation between two
/// registers. It remembers how far back it had to look, so one serves the steps at one place of one version.
class Certifier {
 public:
  Certifier(const FunctionHistory& history, Solver& solver)
      : proved_(history.proved()), view_(history.shared_view()), checker_(history.options().rules, solver) {}

  /// The step with a certificate by which the checker has proved it.
  std::optional<Step> certify(Step step);

  /// The least number from `low` to `high` for which the step is proved, where a greater one asks less of the proof.
  std::optional<std::int64_t> least(std::int64_t low, std::int64_t high, const std::function<Step(std::int64_t)>& step);

 private:
  [[nodiscard]] Places places_read_from(Position cut, const Step& step) const;
  bool add_facts(Position cut, Step& step);

  Proved proved_;
  std::shared_ptr<const View> view_;
  Checker checker_;
  std::set<Position> skipped_;
  /// The cuts that cannot be skipped, because the paths through them are too many or go round a loop.
  std::set<Position> kept_;
};

/// Finds a certificate for a step, and lands it.
bool land_repair(FunctionHistory& history, Step step, Solver& solver);

}  // namespace bpftrim
