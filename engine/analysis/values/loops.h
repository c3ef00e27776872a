#pragma once

#include <vector>

#include "bpf/flow.h"

namespace bpftrim {

/// The lines, in order, into which a verifier's search of the control flow runs on and thereby closes a loop.
/// Kernels before 6.7 accept a loop only where a jump closes it.
std::vector<Position> loops_closed_without_jump(const FlowGraph& graph);

/// Puts a jump to the next line wherever a loop is closed without one.
void close_loops_with_jumps(Code& code);

/// Whether the outermost loop around a reachable block can be entered at more than one of its blocks.
bool lies_in_irreducible_loop(const FlowGraph& graph, BlockId id);

}  // namespace bpftrim
