#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace bpftrim {

/// The R_BPF_* numbers, of which older versions of <elf.h> have only some.
namespace relocation_type {
constexpr std::uint32_t kLoadImm = 1, kAbs64 = 2, kCall = 10;
}  // namespace relocation_type

struct ElfRelocation {
  std::uint64_t offset = 0;
  /// An index into `ElfImage::symbols`.
  std::uint32_t symbol = 0;
  std::uint32_t type = 0;
  /// Only in a section with `explicit_addends`. BPF keeps its addends in the patched bytes.
  std::int64_t addend = 0;
};

struct ElfSymbol {
  /// Empty for a section's own symbol.
  std::string name;
  std::uint64_t value = 0;
  std::uint64_t size = 0;
  std::uint8_t type = STT_NOTYPE;
  std::uint8_t binding = STB_LOCAL;
  std::uint8_t visibility = STV_DEFAULT;
  /// An index into `ElfImage::sections`, or one of the SHN_* values.
  std::uint16_t section = SHN_UNDEF;

  [[nodiscard]] bool in_section() const { return section != SHN_UNDEF && section < SHN_LORESERVE; }
};

struct ElfSection {
  std::string name;
  std::uint32_t type = SHT_NULL;
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t alignment = 0;
  std::uint64_t entry_size = 0;
  std::uint32_t link = 0;
  std::uint32_t info = 0;
  Bytes data;
  /// The size of an SHT_NOBITS section, which has no `data`.
  std::uint64_t zero_fill = 0;
  /// Those that patch this section.
  std::vector<ElfRelocation> relocations;
  /// Whether they are SHT_RELA.
  bool explicit_addends = false;

  [[nodiscard]] bool is_code() const { return type == SHT_PROGBITS && (flags & SHF_EXECINSTR) != 0; }
};

inline std::uint64_t size_of(const ElfSection& section) { return section.data.size() + section.zero_fill; }

/// A relocatable BPF file as plain values, free to edit. Sections and symbols have the indices that they had in the
/// file. The symbol, string and relocation tables are taken apart, and leave SHT_NULL sections in their places.
struct ElfImage {
  Elf64_Ehdr header{};
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;

  /// The first section of this name.
  [[nodiscard]] std::optional<std::size_t> find_section(std::string_view name) const {
    for (std::size_t index = 0; index < sections.size(); ++index) {
      if (sections[index].type != SHT_NULL && sections[index].name == name) return index;
    }
    return std::nullopt;
  }

  /// The first symbol of this name in a section, or null.
  [[nodiscard]] const ElfSymbol* find_symbol(std::size_t section, std::string_view name) const;
  /// Where an address that `relocation` puts into data points, within its symbol's section.
  [[nodiscard]] std::uint64_t pointee(const ElfSection& data, const ElfRelocation& relocation) const;

  /// No index changes. The section's symbols, and relocations against them, are left out on writing.
  void remove_section(std::size_t index) { sections.at(index) = {}; }
};

/// Throws InputError with the cause, but no file name, unless the bytes are a little-endian BPF object. Afterwards
/// every symbol's section and every relocation's symbol exists.
ElfImage read_elf(ByteView bytes);

/// The content of a section in a 64-bit ELF file for any machine. Empty if there is none.
Bytes native_section(Bytes file, std::string_view name);

/// Numbers sections and symbols afresh, local symbols first. Sections that list such numbers (`.llvm_addrsig`, section
/// groups) serve only a native linker, and are left out.
Bytes write_elf(const ElfImage& image);

/// Whether `write_elf` keeps the section. With one that it leaves out go its symbols, and relocations against them.
inline bool is_written(const ElfSection& section) {
  constexpr std::uint32_t kAddressSignificance = 0x6fff4c03, kCallGraphProfile = 0x6fff4c09;
  return section.type != SHT_NULL && section.type != SHT_GROUP && section.type != kAddressSignificance &&
         section.type != kCallGraphProfile;
}

}  // namespace bpftrim
