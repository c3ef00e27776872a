#pragma once

#include "kernel/kernel.h"
#include "passes/repair/repair.h"
#include "proof/whole/overruns.h"

namespace bpftrim {

/// What a verifier's refusal holds against its last instruction, if that is something that a repair can mend. The
/// positions are left to the caller.
std::optional<RefusedLine> complaint_in(const LoadResult& verdict);

/// Whether the verifier gave up before it got to the end of every path.
bool has_not_finished(const LoadResult& verdict);

/// Whether the frames of a chain of calls add up to too much.
bool has_too_deep_stack(const LoadResult& verdict);

/// Whether the verifier holds that an access may leave its memory.
bool doubts_an_access(const LoadResult& verdict);

/// An input that shows one of these refusals of a program to be right, if one is found in a few seconds. None is
/// sought under a setup that changes globals.
std::optional<UnsafeRun> unsafe_run_behind(const Object& object, std::size_t program, const LoadSetup& setup,
                                           std::span<const LoadResult> refusals);

}  // namespace bpftrim
