#pragma once

#include "isa/environment.h"
#include "isa/insn.h"

namespace bpftrim {

/// Whether it may be a call of a kfunc. Compilers encode those as they do calls of BPF functions.
bool calls_kernel_function(const Insn& insn, const Environment& environment);

/// Those of r1 to r5 that a call may read.
RegSet arguments_of(const Insn& call, const Environment& environment);

/// Those of r1 to r5 that a function may read before it writes them.
RegSet arguments_read_by(CodeView code, const Environment& environment);

}  // namespace bpftrim
