#pragma once

#include <optional>
#include <vector>

#include "bpf/flow.h"

// Two programs that agree prove little unless the inputs run the code in which they differ, and the outputs show what
// it does. Damage that is planted there tells both.

namespace bpftrim {

/// No example returns this.
constexpr std::uint32_t kTrapResult = 0x7ea9;

/// The first instruction of each block of `result` that `original` does not have as it is.
std::vector<Position> changed_blocks(const Code& original, const Code& result);

/// The instructions of `result` that `original` does not have as they are.
std::vector<Position> changed_instructions(const Code& original, const Code& result);

/// Code that returns `kTrapResult` when it gets to `at`.
Code with_trap(const Code& code, Position at);

/// Code in which the instruction at `at` goes the other way, or gets a bit of each byte of its value wrong, if it can.
std::optional<Code> with_fault(const Code& code, Position at);

}  // namespace bpftrim
