#include "smt/solver.h"

namespace bpftrim {

std::optional<Z3Answer> VerdictCache::find(const std::string& shape) {
  const std::scoped_lock lock(mutex_);
  const auto found = answers_.find(shape);
  ++(found == answers_.end() ? misses_ : hits_);
  return found == answers_.end() ? std::nullopt : std::optional(found->second);
}

void VerdictCache::store(std::string shape, const Z3Answer& answer) {
  constexpr std::size_t kMaxBytes = std::size_t{128} << 20;
  const std::scoped_lock lock(mutex_);
  if (bytes_ > kMaxBytes) {
    answers_.clear();
    bytes_ = 0;
  }
  bytes_ += shape.size() + answer.values.size() * sizeof(std::uint64_t);
  answers_.insert_or_assign(std::move(shape), answer);
}

Solution Solver::satisfy(const Terms& terms, Term goal) {
  constexpr std::uint64_t kGuesses = 24;
  if (goal == Terms::kFalse) return {Satisfiable::No};
  const Formula formula(terms, {goal});
  for (std::uint64_t seed = 1; seed <= kGuesses; ++seed) {
    const Assignment guess{.seed = seed};
    if (formula.evaluate(guess).back() != 0) return {Satisfiable::Yes, guess};
  }
  std::string shape = formula.shape();
  std::optional<Z3Answer> answer = cache_.find(shape);
  if (!answer || (answer->satisfiable == Satisfiable::Unknown && answer->effort < z3_.effort())) {
    answer = z3_.solve(formula, stop_);
    if (!stop_.stop_requested()) cache_.store(std::move(shape), *answer);
  }
  if (answer->satisfiable != Satisfiable::Yes) return {answer->satisfiable};
  return {Satisfiable::Yes, formula.assignment_from(answer->values)};
}

}  // namespace bpftrim
