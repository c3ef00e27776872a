#include "elf/maps.h"

#include <fmt/core.h>

#include <utility>

#include "elf/file/byte_access.h"
#include "elf/file/section_names.h"
#include "elf/map_declaration.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

/// The definitions of libbpf, iproute2, Cilium and Aya differ only after these fields.
struct LegacyDefinition {
  std::uint32_t type;
  std::uint32_t key_size;
  std::uint32_t value_size;
  std::uint32_t max_entries;
};

MapDefinition read_legacy_map(const ElfSection& section, const ElfSymbol& symbol) {
  if (section.type == SHT_NOBITS) return {.name = symbol.name};
  const auto raw =
      read_at<LegacyDefinition>(section.data, symbol.value, fmt::format("the definition of map {}", symbol.name));
  return {.name = symbol.name,
          .shape = {.type = raw.type, .key_size = raw.key_size, .value_size = raw.value_size},
          .max_entries = raw.max_entries};
}

std::uint32_t narrowed(std::uint64_t number) {
  return std::in_range<std::uint32_t>(number) ? static_cast<std::uint32_t>(number) : 0;
}

MapDefinition read_btf_map(const MapDeclarations& declarations, const std::string& name) {
  const auto found = declarations.find(name);
  if (found == declarations.end()) return {.name = name};
  const MapDeclaration& map = found->second;
  // Maps and programs are stored as file descriptors.
  const std::uint64_t value_size = map.field("values") != nullptr ? sizeof(std::int32_t) : map.value_size();
  return {.name = name,
          .shape = {.type = narrowed(map.number("type")),
                    .key_size = narrowed(map.key_size()),
                    .value_size = narrowed(value_size)},
          .max_entries = narrowed(map.number("max_entries"))};
}

}  // namespace

MapTable read_maps(const ElfImage& image, const Btf& btf) {
  std::map<std::pair<std::size_t, std::uint64_t>, MapDefinition> found;
  const MapDeclarations declarations = map_declarations(btf);
  LimitedSum maps(input_limit::kMaps);
  for (const ElfSymbol& symbol : image.symbols) {
    if (!symbol.in_section() || symbol.type == STT_SECTION || symbol.name.empty()) continue;
    const ElfSection& section = image.sections[symbol.section];
    if (!is_map_section(section.name)) continue;
    maps.add(1);
    const MapDefinition map = is_legacy_map_section(section.name) ? read_legacy_map(section, symbol)
                                                                  : read_btf_map(declarations, symbol.name);
    // Of a map and its aliases, only the map itself is in BTF.
    const auto [entry, added] = found.try_emplace({symbol.section, symbol.value}, map);
    if (!added && entry->second.shape.type == 0) entry->second = map;
  }
  MapTable table;
  for (auto& [place, map] : found) {
    table.by_place.emplace(place, table.definitions.size());
    table.definitions.push_back(std::move(map));
  }
  return table;
}

}  // namespace bpftrim
