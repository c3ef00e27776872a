#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "elf/btf/btf.h"
#include "elf/btf/btf_ext.h"
#include "elf/file/elf_image.h"
#include "elf/object.h"

namespace bpftrim {

/// An object with its tables laid open.
struct Source {
  explicit Source(Object parsed);

  [[nodiscard]] const Function& function(std::size_t index) const { return object.functions().at(index); }
  /// The function that starts exactly there.
  [[nodiscard]] std::optional<std::size_t> function_at(std::size_t section, std::uint64_t offset) const;
  /// A function's records in one table of `.BTF.ext`, with offsets from its own start.
  [[nodiscard]] std::vector<ExtRecord> records(std::size_t table, std::size_t index) const;
  /// The symbol of this name in a section, or null.
  [[nodiscard]] const ElfSymbol* symbol(std::size_t section, std::string_view name) const;
  /// The variable or function of this name that BTF lists under a section, or null.
  [[nodiscard]] const BtfType* declared_in(std::string_view section, std::string_view name) const;
  /// Where an address that `relocation` puts into data points, within its symbol's section.
  [[nodiscard]] std::uint64_t pointee(const ElfSection& data, const ElfRelocation& relocation) const;

  Object object;
  ElfImage image;
  Btf btf;
  BtfExt ext;
};

}  // namespace bpftrim
