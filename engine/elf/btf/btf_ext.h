#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "elf/file/elf_image.h"

namespace bpftrim {

/// What `.BTF.ext` says about one instruction.
struct ExtRecord {
  /// In bytes from the start of the instruction's section.
  std::uint32_t offset = 0;
  /// The words after the offset. Their meaning depends on the table, and a newer compiler may add some.
  std::vector<std::uint32_t> words;
  /// The entry of `.rel.BTF.ext` for `offset`. Loaders ignore it, but linkers do not.
  std::optional<ElfRelocation> relocation;
};

/// The records of one table for one section of code.
struct ExtBlock {
  /// An offset into the strings of `.BTF`.
  std::uint32_t section_name = 0;
  std::vector<ExtRecord> records;
};

struct ExtTable {
  std::uint32_t record_size = 0;
  std::vector<ExtBlock> blocks;
};

struct BtfExt {
  /// Indices into `tables`.
  static constexpr std::size_t kFunctions = 0, kLines = 1, kCore = 2;
  /// Indices into `ExtRecord::words`, by table. Clang 9 wrote CO-RE records without a kind, which stands for 0.
  static constexpr std::size_t kFunctionType = 0;
  static constexpr std::size_t kLineFile = 0, kLineText = 1, kLineAndColumn = 2;
  static constexpr std::size_t kCoreType = 0, kCoreAccess = 1, kCoreKind = 2;

  /// Its length tells how many tables the compiler knew of: two before CO-RE, three today, and four in clang 9.
  Bytes header;
  /// Always three. Records have at least the words that are named above, but for `kCoreKind`.
  std::vector<ExtTable> tables = std::vector<ExtTable>(kCore + 1);
  /// False if the section holds more than `tables`, so that `write_btf_ext` would lose something.
  bool complete = true;
};

/// Throws InputError with the cause.
BtfExt read_btf_ext(const ElfSection& section);

/// Replaces the data and the relocations of `section`. Empty blocks are left out, since libbpf refuses them.
void write_btf_ext(const BtfExt& ext, ElfSection& section);

}  // namespace bpftrim
