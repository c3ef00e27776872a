#pragma once

#include <map>
#include <string>
#include <vector>

#include "elf/contents.h"

namespace bpftrim {

/// The symbols of an object, by their numbers, with the BTF that describes them. The contents must outlive it.
///
/// A linker keeps the static symbols of its inputs apart, so several may have one name.
class SymbolIndex {
 public:
  explicit SymbolIndex(const Object::Contents& contents);

  /// Its name, with "$2", "$3" and so on for a static one whose name a global or an earlier static one has.
  [[nodiscard]] const std::string& unique_name(std::size_t symbol) const { return names_.at(symbol); }
  /// The named ones that start at a place.
  [[nodiscard]] std::vector<std::size_t> at(std::size_t section, std::uint64_t offset) const;
  /// Those that cover bytes of a section, by offset. Of several at one place, the first global one counts.
  [[nodiscard]] std::map<std::uint64_t, std::size_t> covering(std::size_t section) const;
  /// That of the map which is defined at a place.
  [[nodiscard]] std::size_t of_map(std::size_t section, std::uint64_t offset) const;

  /// The BTF variable or function, or zero.
  [[nodiscard]] BtfId type_of_symbol(std::size_t symbol) const;
  [[nodiscard]] BtfId type_of_function(std::size_t function) const;

  /// The addresses that a loader writes into some bytes of a section, as text. Empty for none.
  [[nodiscard]] std::string pointers_in(std::size_t section, std::uint64_t offset, std::uint64_t size) const;

 private:
  [[nodiscard]] BtfId only_type_named(const std::string& name) const;

  const Object::Contents& contents_;
  std::vector<std::string> names_;
  std::multimap<std::pair<std::size_t, std::uint64_t>, std::size_t> by_place_;
  /// Variables and functions.
  std::multimap<std::string_view, BtfId> types_;
  /// By the names of the section and the variable.
  std::multimap<std::pair<std::string_view, std::string_view>, const BtfMember*> variables_;
};

/// As many of them as the section holds.
Bytes bytes_at(const ElfSection& section, std::uint64_t offset, std::uint64_t size);

/// Bytes as a message shows them. Zeros at the end are left out.
std::string bytes_in_words(Bytes bytes);

}  // namespace bpftrim
