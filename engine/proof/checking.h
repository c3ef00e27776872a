#pragma once

#include <string_view>

#include "proof/refusal.h"
#include "smt/solver.h"

// For the bodies of checkers. One that states its conditions with these, and makes its token on its last line, cannot
// overlook a failure or take a timeout for a proof.

namespace bpftrim {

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
