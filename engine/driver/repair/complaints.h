#pragma once

#include "kernel/kernel.h"
#include "passes/repair/repair.h"

namespace bpftrim {

/// What a verifier's refusal holds against its last instruction, if that is something that a repair can mend. The
/// positions are left to the caller.
std::optional<RefusedLine> complaint_in(const LoadResult& verdict);

/// Whether the verifier gave up before it got to the end of every path.
bool has_not_finished(const LoadResult& verdict);

/// Whether the frames of a chain of calls add up to too much.
bool has_too_deep_stack(const LoadResult& verdict);

}  // namespace bpftrim
