#pragma once

// What the rules that merge code ask about lines.

#include <span>

#include "passes/lines.h"

namespace bpftrim {

/// The ways on from any line, even within a block.
std::vector<Edge> edges_out_of(const View& view, Position at);

/// Whether a kernel can translate one instruction for both of two lines that are alike.
bool can_serve_both(const View& view, Position a, Position b);

/// Whether one of some lines of a block could run after all the others.
bool can_run_last(const View& view, std::span<const Position> lines, std::size_t index, const Rules& rules);

}  // namespace bpftrim
