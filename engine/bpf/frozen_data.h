#pragma once

// Every loader makes a map of each `.rodata` section that no program may write, and freezes it before it loads a
// program. So the bytes are unknown, since the application sets them, but they are the same at each load.

#include <vector>

#include "bpf/environment.h"
#include "bpf/labels.h"

namespace bpftrim {

/// Whether it loads the address of a global that has `Reference::frozen_bytes`.
bool loads_frozen_address(const Insn& insn, const Environment& environment);

/// Whether `size` bytes at `offset` from what a reference names are all frozen.
bool is_frozen(const Reference& reference, std::int64_t offset, int size);

/// The lines that make a value of frozen data alone, up to `last`: the load of an address, a load through it, and any
/// operations on that one register. Empty if there are none. It reads upwards and disregards labels, so the lines only
/// name a value, and do not show that `last` always gives it.
std::vector<Position> frozen_recipe(CodeView code, Position last, const Environment& environment);

}  // namespace bpftrim
