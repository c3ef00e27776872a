#pragma once

#include "analysis/values/liveness.h"
#include "passes/fuse/shortcuts.h"

namespace bpftrim {

bool is_loop_head(const FlowGraph& graph, BlockId id);
bool is_live(const Live& live, Place place);
/// Whether a private instruction's result is needed.
bool writes_live(const Insn& insn, const Footprint& footprint, const Live& after);

/// Removes what only fed the checks that are gone, and jumps to the next line.
void remove_dead_lines(Shortened& shortened, const TypedCode& old, const InputModel& model);

}  // namespace bpftrim
