#pragma once

#include <span>
#include <stop_token>

#include "passes/function_history.h"

namespace bpftrim {

/// Takes patches that were made for another version of the function, an attempt at a time. An attempt is left out if
/// its lines are gone, if it is not proved here, or if the verifier model has something against it. Says whether none
/// was.
bool transplant(FunctionHistory& history, std::span<const Patch> patches, Solver& solver, const std::stop_token& stop);

/// Merges the steps that undo or refine each other, and proves the shorter history. The code stays as it is. If it is
/// stopped, the history does too.
void condense(FunctionHistory& history, Solver& solver, const std::stop_token& stop);

}  // namespace bpftrim
