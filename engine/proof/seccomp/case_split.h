#pragma once

#include "smt/solver.h"

namespace bpftrim {

/// Answers as `solver.satisfy(terms, goal)` does, and much faster where one word is compared with many constants.
/// `selectors` are the words that tell most about which comparisons matter, the most telling first.
Solution satisfy_by_cases(Solver& solver, Terms& terms, Term goal, const std::vector<Term>& selectors);

}  // namespace bpftrim
