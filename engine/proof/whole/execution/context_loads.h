#pragma once

#include <optional>

#include "elf/object.h"

namespace bpftrim {

/// Whether a load from a program's context is known to give the bytes that a load of the whole field has at its place.
/// `offset` is unset where a loader chooses it.
bool loads_bytes_of_field(const Function& program, std::optional<std::uint64_t> offset, int size);

}  // namespace bpftrim
