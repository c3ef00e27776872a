#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "smt/solver.h"
#include "support/error.h"

// A checker answers with a token that only it can make, or in one of the two ways here. It may return them or throw
// them. Either is an EnvironmentError to a command that has no other proposal to fall back on, since the user's input
// is not at fault.

namespace bpftrim {

/// The proposal is wrong, malformed, unsafe or against the rules. `what` gives the reason.
class Refused : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

/// The checker ran out of effort, time or memory, or was interrupted. That says nothing about the proposal.
class TimedOut : public EnvironmentError {
 public:
  explicit TimedOut(const std::string& cause = "the solver could not decide it") : EnvironmentError(cause) {}
};

/// What `verify` answers.
enum class Outcome : std::uint8_t { Proved, Differs, Undecided };

constexpr std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, 3> kNames{"proved", "differs", "undecided"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

// For the bodies of checkers. One that states its conditions with these, and makes its token on its last line, cannot
// overlook a failure or take a timeout for a proof.

/// Throws Refused unless it holds.
inline void require(bool holds, std::string_view otherwise) {
  if (!holds) throw Refused(std::string(otherwise));
}

/// Proves that `bad` is zero for all values of its unknowns. Throws Refused if it is not, or TimedOut.
inline void prove_never(Solver& solver, const Terms& terms, Term bad, std::string_view otherwise) {
  const Satisfiable answer = solver.satisfy(terms, bad).satisfiable;
  if (answer == Satisfiable::Unknown) throw TimedOut();
  require(answer == Satisfiable::No, otherwise);
}

}  // namespace bpftrim
