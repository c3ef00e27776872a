#pragma once

#include <cstdint>
#include <optional>

#include "elf/file/elf_image.h"
#include "elf/file/slot.h"

namespace bpftrim {

/// Where a relocated instruction points within its symbol's section, as loaders compute it: a call counts slots less
/// one, and an address counts bytes. Nothing if it is neither, or if loaders would disagree, as they do on an addend to
/// anything but a section's own symbol.
inline std::optional<std::uint64_t> code_target(const ElfImage& image, const ElfSection& section,
                                                const ElfRelocation& relocation) {
  if (section.explicit_addends || relocation.offset % kSlotSize != 0) return std::nullopt;
  const ElfSymbol& symbol = image.symbols[relocation.symbol];
  const RawSlot slot = slot_at(section.data, relocation.offset);
  std::uint64_t addend = 0;
  if (relocation.type == relocation_type::kCall && slot.calls(Callee::Function)) {
    addend = relative_target(0, slot.imm);
  } else if (relocation.type == relocation_type::kLoadImm && slot.is_load_imm() && slot.source() == 0 &&
             slot_at(section.data, relocation.offset + kSlotSize).imm == 0) {
    addend = static_cast<std::uint64_t>(std::int64_t{slot.imm});
  } else {
    return std::nullopt;
  }
  if (symbol.type == STT_SECTION ? symbol.value != 0 : addend != 0) return std::nullopt;
  return symbol.value + addend;
}

}  // namespace bpftrim
