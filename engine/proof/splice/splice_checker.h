#pragma once

#include <optional>
#include <string>

#include "proof/splice/splice.h"
#include "smt/solver.h"

namespace bpftrim {

/// Why the splice is not shown to behave as its goal, if it is not. Throws EnvironmentError if Z3 cannot decide.
std::optional<std::string> splice_problem(const TailGraph& graph, const SpliceGoal& goal, const Splice& splice,
                                          Solver& solver);

}  // namespace bpftrim
