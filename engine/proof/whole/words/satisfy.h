#pragma once

#include "proof/whole/words/inputs.h"
#include "smt/solver.h"

namespace bpftrim {

/// Which inputs a search may choose from.
enum class Realism : std::uint8_t {
  Any,       ///< All of them, as a proof needs.
  Possible,  ///< Those that a kernel could give.
  Plain,     ///< Those that are also easy to set up: short packets, usual values.
};

struct SoughtInput {
  Satisfiable satisfiable = Satisfiable::Unknown;
  Witness witness;
};

/// Looks for an input under which `goal` holds.
///
/// Each use of a source is a variable of its own. That equal arguments give equal values is told to the solver only
/// where an answer has broken it, so the computation of a key stays out of most formulas.
SoughtInput find_input(Diagrams& diagrams, Inputs& inputs, Solver& solver, Term goal, Realism realism = Realism::Any);

}  // namespace bpftrim
