#pragma once

#include <string>
#include <vector>

#include "bpf/environment.h"
#include "bpf/insn.h"

namespace bpftrim {

/// Describes, in sorted order, each run of instructions that a loader or the kernel recognizes by its form:
///
/// - a static tail call, `r2 = map; r3 = slot; call 12`. Cilium deletes the programs for which it finds none.
/// - a branch straight on a global, from which Cilium predicts what code its configuration leaves dead.
/// - a call between spills and fills of r0 to r5, which the kernel removes when it inlines the helper.
/// - a call of each function, even where it never runs. Loaders leave out a function that nothing calls, and then no
///   extension can replace it and no tracer can attach to it.
/// - a call that may change the packet, without which no extension of the function may make one.
///
/// A step must keep them all.
std::vector<std::string> loader_shapes(CodeView code, const Environment& environment);

}  // namespace bpftrim
