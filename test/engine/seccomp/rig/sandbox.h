#pragma once

#include "proof/seccomp/semantics.h"

// Real filters on the real kernel. They are installed only in child processes, which then end.

namespace bpftrim {

/// Whether this is x86-64 and a child may install filters.
bool has_sandbox();
/// Whether the kernel installs them all. Each must allow prctl, unless it is the last.
bool kernel_accepts(FilterChain chain);

/// The call as `observe` makes it: on x86-64, from its own instruction, and with a mark in the high half of the last
/// argument. An oldest filter refuses every marked call, so that none is ever carried out.
SeccompCall as_probe(SeccompCall call);

/// What the process sees of each probe: "errno 1", "trap 7", "killed" or "allowed". The filters must allow prctl and
/// rt_sigreturn.
std::vector<std::string> observe(FilterChain chain, const std::vector<SeccompCall>& probes);
/// What it should see of that result.
std::string expected_sight(std::uint32_t result);

/// The mean time of the calls, which are carried out: the least of several batches.
double nanoseconds_per_call(FilterChain chain, const std::vector<SeccompCall>& calls);

}  // namespace bpftrim
