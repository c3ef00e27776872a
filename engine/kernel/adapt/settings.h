#pragma once

#include "elf/globals.h"

namespace bpftrim {

/// The variables of `.rodata` that an application can set: those that are volatile or have global linkage. All else
/// there, such as format strings and `static const` tables, is the same in every load.
std::vector<Global> list_settings(const Source& source);

/// Whether an address in a section lies in the variable.
inline bool lies_in(const Global& global, std::size_t section, std::uint64_t offset) {
  return global.section == section && offset >= global.offset && offset - global.offset < global.size;
}

}  // namespace bpftrim
