#pragma once

#include <map>
#include <optional>
#include <string>

#include "elf/contents.h"

namespace bpftrim {

/// A variable or a constant, in terms that stay the same when other data comes, goes or grows.
struct DataPlace {
  /// Where it lies now, in its section.
  std::uint64_t begin = 0;
  std::uint64_t size = 0;
  /// That of its symbol, without the number that a compiler appends, and with "$2" and so on if an earlier variable
  /// has it too. Empty for a literal.
  std::string name;
  /// For the literals and the constants within functions, which share their names: a digest of the bytes. Else empty.
  std::string content;

  [[nodiscard]] bool is_constant() const { return !content.empty(); }
};

/// Tells what lies at an address. Code names a static variable or a string by its section and its offset there.
class DataPlaces {
 public:
  /// Requires the sites to be attached.
  explicit DataPlaces(const Object::Contents& contents);

  /// Null for writable bytes without a symbol, since nothing but their offset tells them from others.
  [[nodiscard]] const DataPlace* at(std::size_t section, std::uint64_t offset) const;

 private:
  /// By section and offset. They do not overlap.
  std::map<std::pair<std::size_t, std::uint64_t>, DataPlace> places_;
};

/// The address that an instruction loads, if it lies in a section of data.
struct DataAddress {
  const ElfSymbol* symbol = nullptr;
  std::uint64_t offset = 0;
};
std::optional<DataAddress> data_address_at(const Object::Contents& contents, const Function& function,
                                           std::uint32_t slot, const Site& site);

/// "count" for "count.3", as a compiler numbers namesakes across the whole file.
std::string without_serial_number(std::string name);

bool is_read_only(const ElfSection& section);

}  // namespace bpftrim
