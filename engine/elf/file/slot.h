#pragma once

#include <cstdint>
#include <optional>

#include "bpf/encoding.h"
#include "elf/file/byte_access.h"
#include "elf/file/elf_image.h"

namespace bpftrim {

/// An instruction as it stands in the file. Functions that do not decode still call others, and those calls must be
/// found and kept right, so this layer reads the few forms that hold addresses by itself.
struct RawSlot {
  std::uint8_t opcode = 0;
  std::uint8_t regs = 0;
  std::int16_t off = 0;
  std::int32_t imm = 0;

  static constexpr std::size_t kImmOffset = 4;

  [[nodiscard]] int source() const { return regs >> 4; }
  [[nodiscard]] bool is_load_imm() const { return opcode == 0x18; }
  /// BPF_PSEUDO_FUNC: an address that is already relative to the instruction, as only loaders should write it.
  [[nodiscard]] bool is_relative_address() const { return is_load_imm() && source() == 4; }
  [[nodiscard]] bool is_call() const { return opcode == 0x85; }
  [[nodiscard]] bool calls(Callee callee) const { return is_call() && source() == static_cast<int>(callee); }
  [[nodiscard]] bool is_exit() const { return opcode == 0x95; }
  [[nodiscard]] bool is_long_jump() const { return opcode == 0x06; }
  [[nodiscard]] bool is_indirect_jump() const { return opcode == 0x0d; }
  [[nodiscard]] bool falls_through() const {
    return !is_exit() && opcode != 0x05 && !is_long_jump() && !is_indirect_jump();
  }
  [[nodiscard]] std::uint64_t size() const { return is_load_imm() ? 2 * kSlotSize : kSlotSize; }

  /// In slots after the next one, for any direct jump, known or not.
  [[nodiscard]] std::optional<std::int64_t> jump_distance() const {
    const bool is_jump_class = (opcode & 7) == 5 || (opcode & 7) == 6;
    const bool calls_or_exits = (opcode & 0xe0) == 0x80;
    if (!is_jump_class || calls_or_exits || is_indirect_jump()) return std::nullopt;
    return is_long_jump() ? imm : off;
  }
};
static_assert(sizeof(RawSlot) == kSlotSize);

inline RawSlot slot_at(ByteView code, std::uint64_t offset) { return read_at<RawSlot>(code, offset, "an instruction"); }

/// The offset that lies `distance` slots after the instruction that follows `offset`. It wraps below zero.
constexpr std::uint64_t relative_target(std::uint64_t offset, std::int64_t distance) {
  return offset + static_cast<std::uint64_t>(distance + 1) * kSlotSize;
}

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
