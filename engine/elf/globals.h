#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "elf/source.h"
#include "kernel/setup.h"

namespace bpftrim {

struct Global {
  std::string name;
  std::size_t section = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  /// Null without BTF.
  const BtfType* type = nullptr;
};

/// The variables of the data sections. A linked object can have several static ones of one name.
std::vector<Global> list_globals(const Source& source);

/// All bytes of the variable. Throws InputError if the value does not fit.
Bytes encode(const Global& global, const GlobalValue& value);

/// Whether the section has constants that an application may set, as opposed to the compiler's literals.
bool holds_settings(const ElfSection& section);

}  // namespace bpftrim
