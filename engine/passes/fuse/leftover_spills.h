#pragma once

#include "proof/splice/splice.h"

// A program starts with a fresh frame, and a piece with whatever the pieces before it have left there. Without
// CAP_PERFMON, a verifier refuses a store of fewer than 8 bytes into a spilled pointer, and an old one also into a
// spilled number. So the glue clears such slots before it enters the piece.

namespace bpftrim {

/// For each piece, the slots in which it may meet another's spill, by their offset from its own frame pointer. There
/// are none if the pieces need CAP_PERFMON anyway. `code` is the splice's code with its types.
ClearedSlots leftover_spills(const TailGraph& graph, const Splice& splice, const TypedCode& code);

}  // namespace bpftrim
