#pragma once

#include "bpf/environment.h"
#include "bpf/insn.h"

namespace bpftrim {

/// Whether it may be a call of a kfunc. Compilers encode those as they do calls of BPF functions.
bool calls_kernel_function(const Insn& insn, const Environment& environment);

/// Whether it is a call that the verifier may patch for what it sees there, such as the size of an object to allocate
/// or the kind of a per-CPU pointer: that of a kfunc, or of a helper that is not modelled.
bool may_be_patched_by_site(const Insn& insn, const Environment& environment);

/// Those of r1 to r5 that a call may read.
RegSet arguments_of(const Insn& call, const Environment& environment);

/// Those of r1 to r5 that a function may read before it writes them.
RegSet arguments_read_by(CodeView code, const Environment& environment);

}  // namespace bpftrim
