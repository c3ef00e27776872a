#pragma once

#include "search/gate.h"

// Rewrites that are found by looking, not by searching. Each looks at one reachable instruction, hands what it finds
// to the gate, and says whether a step landed. None of them has to be right.

namespace bpftrim {

/// An instruction or a stack store whose result nothing reads.
bool remove_dead_code(Gate& gate, Position at);
/// A load from the context into a register that still holds it.
bool remove_repeated_context_load(Gate& gate, Position at);

/// A constant, a copy, an address or a reload that every user can do without.
bool bypass_definition(Gate& gate, Position at);
/// A spill that every reload can do without.
bool bypass_spill(Gate& gate, Position at);

/// A copy that goes once all of its source's or its destination's life is in the other register.
bool coalesce_copy(Gate& gate, Position at);
/// A copy that goes once a commutative operation works in its other operand: `t = 8; a = x; a += t`.
bool commute_operands(Gate& gate, Position at);

/// A jump to the next line, a branch over a jump, a jump to a jump, a block that one jump leads to, or a jump to an
/// exit.
bool straighten_jumps(Gate& gate, Position at);
/// The lines before a jump, where the same lines lead to its target elsewhere.
bool merge_tails(Gate& gate, Position at);

/// Whether an instruction does nothing but set a register, so that it may be moved or dropped.
bool is_pure(const Insn& insn, const Footprint& footprint, const Rules& rules);

}  // namespace bpftrim
