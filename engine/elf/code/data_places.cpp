#include "elf/code/data_places.h"

#include <algorithm>

#include "elf/file/section_names.h"
#include "elf/file/slot.h"
#include "elf/names.h"
#include "elf/symbol_index.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

using PlaceStarts = std::map<std::pair<std::size_t, std::uint64_t>, const ElfSymbol*>;

bool lies_in_data(const ElfImage& image, const ElfSymbol& symbol) {
  if (!symbol.in_section()) return false;
  const ElfSection& section = image.sections[symbol.section];
  return !section.is_code() && !is_map_section(section.name);
}

/// The symbols, and null for each constant that code points to and that no symbol covers.
PlaceStarts starts_of_places(const Object::Contents& contents) {
  const ElfImage& image = contents.image;
  PlaceStarts starts;
  for (const ElfSymbol& symbol : image.symbols) {
    if (symbol.size > 0 && lies_in_data(image, symbol) && symbol.value < size_of(image.sections[symbol.section]))
      starts.try_emplace({symbol.section, symbol.value}, &symbol);
  }
  PlaceStarts literals;
  for (std::size_t index = 0; index < contents.functions.size(); ++index) {
    for (const auto& [slot, site] : contents.attachments[index].sites) {
      const auto address = data_address_at(contents, contents.functions[index], slot, site);
      if (!address || !is_read_only(image.sections[address->symbol->section])) continue;
      const std::pair<std::size_t, std::uint64_t> place(address->symbol->section, address->offset);
      const auto after = starts.upper_bound(place);
      const ElfSymbol* last = after == starts.begin() ? nullptr : std::prev(after)->second;
      if (last == nullptr || last->section != place.first || place.second - last->value >= last->size)
        literals.try_emplace(place);
    }
  }
  starts.merge(literals);
  return starts;
}

/// What follows a literal, up to the next place, is padding or another string.
std::string content_digest(const ElfSection& section, const DataPlace& place) {
  Bytes bytes = bytes_at(section, place.begin, place.size);
  if ((section.flags & SHF_STRINGS) != 0 && section.entry_size == 1)
    bytes.erase(std::ranges::find(bytes, 0), bytes.end());
  while (!bytes.empty() && bytes.back() == 0) bytes.pop_back();
  return digest(std::string(bytes.begin(), bytes.end()));
}

}  // namespace

bool is_read_only(const ElfSection& section) { return section.name.starts_with(".rodata"); }

std::string without_serial_number(std::string name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  if (last != std::string::npos && last > 0 && name[last] == '.') name.resize(last);
  return name;
}

std::optional<DataAddress> data_address_at(const Object::Contents& contents, const Function& function,
                                           std::uint32_t slot, const Site& site) {
  if (site.relocations.size() != 1 || !site.core_records.empty()) return std::nullopt;
  const ElfImage& image = contents.image;
  const ElfRelocation& relocation = site.relocations.front();
  const ElfSymbol& symbol = image.symbols[relocation.symbol];
  if (relocation.type != relocation_type::kLoadImm || relocation.offset % kSlotSize != 0 ||
      image.sections[function.section_index].explicit_addends || !lies_in_data(image, symbol))
    return std::nullopt;
  const RawSlot insn = slot_at(contents.bytes_of(function), slot * kSlotSize);
  const std::uint64_t offset = symbol.value + insn.imm;
  if (!insn.is_load_imm() || insn.imm < 0 || offset >= size_of(image.sections[symbol.section])) return std::nullopt;
  return DataAddress{&symbol, offset};
}

DataPlaces::DataPlaces(const Object::Contents& contents) {
  const PlaceStarts starts = starts_of_places(contents);
  NamePool variables;
  for (auto entry = starts.begin(); entry != starts.end(); ++entry) {
    const auto [index, begin] = entry->first;
    const ElfSymbol* symbol = entry->second;
    const ElfSection& section = contents.image.sections[index];
    const auto next = std::next(entry);
    const std::uint64_t end =
        next != starts.end() && next->first.first == index ? next->first.second : size_of(section);
    DataPlace place{begin, symbol == nullptr ? end - begin : std::min(symbol->size, end - begin)};
    const bool is_literal = is_read_only(section) && (symbol == nullptr || symbol->name.starts_with(".L"));
    if (!is_literal) place.name = without_serial_number(symbol->name);
    // A compiler puts a dot in the names of what only one function can see.
    if (is_literal || (is_read_only(section) && symbol->name.find('.') != std::string::npos)) {
      place.content = content_digest(section, place);
    } else {
      place.name = variables.claim(place.name);
    }
    places_.emplace(entry->first, std::move(place));
  }
}

const DataPlace* DataPlaces::at(std::size_t section, std::uint64_t offset) const {
  const auto after = places_.upper_bound({section, offset});
  if (after == places_.begin()) return nullptr;
  const auto& [start, place] = *std::prev(after);
  return start.first == section && offset - place.begin < place.size ? &place : nullptr;
}

}  // namespace bpftrim
