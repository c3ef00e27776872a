#pragma once

#include <span>
#include <vector>

#include "driver/explain/source_index.h"

namespace bpftrim {

/// Sums a kernel's figures for each instruction by loop, branch, line and function, in the order of
/// `Explanation::hot_spots`.
std::vector<HotSpot> find_hot_spots(const SourceIndex& index, std::span<const InstructionWork> work);

/// Gives each spot the work of its counterpart in the base, or zero if it has none. Without -g, only functions and
/// loops have counterparts.
void compare_hot_spots(std::vector<HotSpot>& spots, const std::vector<HotSpot>& base);

/// The first `count` of each kind: the costliest, or with `by_growth` those that grew most, if they grew. A program's
/// only function is left out.
std::vector<HotSpot> top_hot_spots(std::vector<HotSpot> spots, std::size_t count, bool by_growth);

}  // namespace bpftrim
