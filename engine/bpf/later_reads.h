#pragma once

#include "bpf/typed_code.h"

// Liveness for the checkers, which use no analysis. It knows whole registers and stack bytes.

namespace bpftrim {

struct LaterReads {
  RegSet registers = 0;
  StackSet stack;
  bool operator==(const LaterReads&) const = default;
};

/// What some path from a reachable line on may read before it writes it.
LaterReads reads_from(const TypedCode& code, Position first);

/// Whether the function may have a pointer into a map's value before the call at `at`, and use it afterwards.
bool keeps_value_pointer(const TypedCode& code, Position at);

}  // namespace bpftrim
