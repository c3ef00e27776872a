#include "object/maps.h"

#include <fmt/core.h>

#include <utility>

#include "object/byte_access.h"
#include "object/section_names.h"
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

/// `__uint(name, N)` declares a pointer to an array of N elements.
std::uint32_t declared_number(const Btf& btf, BtfId field) {
  const BtfType& pointer = btf.resolve(field);
  return pointer.kind == BtfKind::Pointer ? btf.resolve(pointer.target).length : 0;
}

/// `__type(name, T)` declares a pointer to T.
std::uint32_t declared_size(const Btf& btf, BtfId field) {
  const BtfType& pointer = btf.resolve(field);
  const std::uint64_t size = pointer.kind == BtfKind::Pointer ? btf.size_of(pointer.target).value_or(0) : 0;
  return std::in_range<std::uint32_t>(size) ? static_cast<std::uint32_t>(size) : 0;
}

/// Loaders match the symbol to a variable of the data section by name: the offsets in BTF are not yet relocated.
using MapVariables = std::map<std::string_view, BtfId>;

MapVariables map_variables(const Btf& btf) {
  MapVariables variables;
  const BtfType* section = btf.find(BtfKind::DataSection, ".maps");
  if (section == nullptr) return variables;
  for (const BtfMember& member : section->members) {
    const BtfType& variable = btf.type(member.type);
    if (variable.kind == BtfKind::Variable) variables.emplace(variable.name, variable.target);
  }
  return variables;
}

MapDefinition read_btf_map(const Btf& btf, const MapVariables& variables, const std::string& name) {
  MapDefinition map{.name = name};
  const auto variable = variables.find(name);
  if (variable == variables.end()) return map;
  const BtfType& type = btf.resolve(variable->second);
  if (type.kind != BtfKind::Struct) return map;
  for (const BtfMember& field : type.members) {
    if (field.name == "type") map.shape.type = declared_number(btf, field.type);
    if (field.name == "max_entries") map.max_entries = declared_number(btf, field.type);
    if (field.name == "key_size") map.shape.key_size = declared_number(btf, field.type);
    if (field.name == "value_size") map.shape.value_size = declared_number(btf, field.type);
    if (field.name == "key") map.shape.key_size = declared_size(btf, field.type);
    if (field.name == "value") map.shape.value_size = declared_size(btf, field.type);
    // Maps and programs are stored as file descriptors.
    if (field.name == "values") map.shape.value_size = sizeof(std::int32_t);
  }
  return map;
}

}  // namespace

MapTable read_maps(const ElfImage& image, const Btf& btf) {
  std::map<std::pair<std::size_t, std::uint64_t>, MapDefinition> found;
  const MapVariables variables = map_variables(btf);
  LimitedSum maps(input_limit::kMaps);
  for (const ElfSymbol& symbol : image.symbols) {
    if (!symbol.in_section() || symbol.type == STT_SECTION || symbol.name.empty()) continue;
    const ElfSection& section = image.sections[symbol.section];
    if (!is_map_section(section.name)) continue;
    maps.add(1);
    const MapDefinition map = is_legacy_map_section(section.name) ? read_legacy_map(section, symbol)
                                                                  : read_btf_map(btf, variables, symbol.name);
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
