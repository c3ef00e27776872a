#pragma once

#include "driver/input.h"
#include "kernel/kernel.h"

// What the commands need to know of an object that may be specialized.

namespace bpftrim {

/// Its manifest and its copies of maps. Empty if it has none.
Bytes tables_of(const Object& object);

/// Of its code and its tables. Source lines do not count.
std::string specialized_digest(const Input& specialized);

/// What a test run must store to arm it, beside the entries that it was specialized for.
std::vector<MapEntry> arming_entries(const Object& object);

}  // namespace bpftrim
