#pragma once

#include "proof/whole/execution/paths.h"
#include "smt/solver.h"

namespace bpftrim {

/// Symbolic execution: runs a program on all its paths at once, through its subprograms and round its loops, and fills
/// in `behaviour`. The solver tells when a loop cannot go round again. Throws TimedOut.
void execute_symbolically(Diagrams& diagrams, Inputs& inputs, Solver& solver, const RunSetting& setting,
                          Behaviour& behaviour);

}  // namespace bpftrim
