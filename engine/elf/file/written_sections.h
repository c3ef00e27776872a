#pragma once

#include "elf/file/elf_image.h"

namespace bpftrim {

/// Whether `write_elf` keeps the section. With one that it leaves out go its symbols, and relocations against them.
inline bool is_written(const ElfSection& section) {
  constexpr std::uint32_t kAddressSignificance = 0x6fff4c03, kCallGraphProfile = 0x6fff4c09;
  return section.type != SHT_NULL && section.type != SHT_GROUP && section.type != kAddressSignificance &&
         section.type != kCallGraphProfile;
}

}  // namespace bpftrim
