#pragma once

#include <variant>

#include "passes/fuse/plan.h"
#include "smt/solver.h"

namespace bpftrim {

struct MadeRun {
  MixedCode body;
  int checks_removed = 0;
};

/// Splices a run, removes what its members repeat unless the fusion forbids that, and proves both. The string says why
/// the run does not fit one function.
std::variant<MadeRun, std::string> make_run(const TailGraph& graph, const RunPlan& run, const Fusion& fusion,
                                            Solver& solver);

/// The splice's code as one function, in which each piece's references are its own.
TypedCode typed_splice(const TailGraph& graph, const Splice& splice);

}  // namespace bpftrim
