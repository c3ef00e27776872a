#include "kernel/adapt/map_catalog.h"

#include <linux/bpf.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "elf/file/section_names.h"
#include "elf/map_declaration.h"
#include "elf/maps.h"

namespace bpftrim {
namespace {

using SectionOffset = std::pair<std::size_t, std::uint64_t>;

std::uint32_t clamped(std::uint64_t size) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(size, std::numeric_limits<std::uint32_t>::max()));
}

/// A legacy definition, with zeros beyond its end. After `flags`, the kernel's old samples have the index of the inner
/// map and a NUMA node, and iproute2 has the rest as named. Only with `inner_id` does the length tell them apart.
struct LegacyFields {
  std::array<std::uint32_t, 4> shape;
  std::uint32_t flags;
  std::uint32_t id;
  std::uint32_t pinning;
  std::uint32_t inner_id;
  std::uint32_t inner_index;
};
constexpr std::uint32_t kNoInnerIndex = std::numeric_limits<std::uint32_t>::max();

MapSpec spec_of(std::string name, const MapDeclaration& declared) {
  return {.name = std::move(name),
          .type = clamped(declared.number("type")),
          .key_size = clamped(declared.key_size()),
          .value_size = clamped(declared.value_size()),
          .max_entries = clamped(declared.number("max_entries")),
          .flags = clamped(declared.number("map_flags")),
          .extra = declared.number("map_extra"),
          .btf_key = declared.type("key"),
          .btf_value = declared.type("value")};
}

class Cataloguer {
 public:
  explicit Cataloguer(const Source& source)
      : source_(source), btf_(source.btf), declarations_(map_declarations(btf_)) {}

  MapCatalog catalog() && {
    const MapTable table = read_maps(source_.image, btf_);
    catalog_.definitions = table.by_place;
    for (const auto& [place, index] : table.by_place) add_definition(table.definitions[index], place);
    for (const auto& [index, fields] : legacy_) link_legacy(index, fields);
    for (std::size_t section = 0; section < source_.image.sections.size(); ++section) add_section(section);
    return std::move(catalog_);
  }

 private:
  void add_definition(const MapDefinition& definition, const SectionOffset& place) {
    MapSpec map{.name = definition.name,
                .type = definition.shape.type,
                .key_size = definition.shape.key_size,
                .value_size = definition.shape.value_size,
                .max_entries = definition.max_entries};
    if (is_legacy_map_section(source_.image.sections[place.first].name)) {
      const LegacyFields& fields = legacy_.emplace(catalog_.specs.size(), legacy_fields(place)).first->second;
      map.flags = fields.flags;
      if (fields.pinning != 0) catalog_.pinned.insert(map.name);
      read_annotation(map);
    } else if (const auto found = declarations_.find(map.name); found != declarations_.end()) {
      const MapDeclaration& declared = found->second;
      map = spec_of(map.name, declared);
      if (const BtfMember* values = declared.field("values")) {
        map.value_size = definition.shape.value_size;
        read_initializers(*values, place, map);
      }
      if (const auto inner = declared.inner(); inner && holds_maps(map) && !inner->fields().empty())
        map.inner = {spec_of(map.name + ".inner", *inner)};
      if (declared.number("pinning") != 0) catalog_.pinned.insert(map.name);
    }
    catalog_.specs.push_back(std::move(map));
  }

  [[nodiscard]] std::uint64_t end_of(const SectionOffset& place) const {
    const auto next = catalog_.definitions.upper_bound(place);
    const bool last = next == catalog_.definitions.end() || next->first.first != place.first;
    return last ? source_.image.sections[place.first].data.size() : next->first.second;
  }

  [[nodiscard]] LegacyFields legacy_fields(const SectionOffset& place) const {
    const Bytes& data = source_.image.sections[place.first].data;
    LegacyFields fields{};
    if (place.second >= data.size()) return fields;
    std::uint64_t size = std::min<std::uint64_t>(end_of(place), data.size()) - place.second;
    for (const ElfSymbol& symbol : source_.image.symbols) {
      if (SectionOffset(symbol.section, symbol.value) == place && symbol.size != 0) size = std::min(size, symbol.size);
    }
    std::memcpy(&fields, &data[place.second], std::min<std::uint64_t>(size, sizeof fields));
    if (size < sizeof fields) fields.inner_index = kNoInnerIndex;
    return fields;
  }

  /// BPF_ANNOTATE_KV_PAIR gave legacy maps their types.
  void read_annotation(MapSpec& map) const {
    const BtfType* pair = btf_.find(BtfKind::Struct, "____btf_map_" + map.name);
    if (pair == nullptr || pair->members.size() < 2) return;
    map.btf_key = pair->members[0].type;
    map.btf_value = pair->members[1].type;
  }

  void read_initializers(const BtfMember& values, const SectionOffset& place, MapSpec& map) const {
    const ElfSection& section = source_.image.sections[place.first];
    const std::uint64_t start = place.second + values.value / 8;
    for (const ElfRelocation& relocation : section.relocations) {
      if (relocation.offset < start || relocation.offset >= end_of(place)) continue;
      const SectionOffset target(source_.image.symbols[relocation.symbol].section,
                                 source_.pointee(section, relocation));
      std::optional<std::size_t> index;
      if (map.type == BPF_MAP_TYPE_PROG_ARRAY) index = source_.function_at(target.first, target.second);
      if (holds_maps(map) && catalog_.definitions.contains(target)) index = catalog_.definitions.at(target);
      if (index) map.slots.push_back({clamped((relocation.offset - start) / sizeof(std::uint64_t)), clamped(*index)});
    }
  }

  void link_legacy(std::size_t index, const LegacyFields& fields) {
    MapSpec& map = catalog_.specs[index];
    if (map.type == BPF_MAP_TYPE_PROG_ARRAY && fields.id != 0) add_numbered_programs(map, fields.id);
    if (!holds_maps(map)) return;
    std::size_t position = 0;
    for (const auto& [other, its] : legacy_) {
      // An index of zero is as likely to mean that the application supplies the inner map.
      const bool named = fields.inner_id != 0 ? its.id == fields.inner_id : fields.id != 0 && position == fields.id;
      ++position;
      if (!named || holds_maps(catalog_.specs[other])) continue;
      map.inner = {catalog_.specs[other]};
      if (fields.inner_id != 0 && its.inner_index != kNoInnerIndex)
        map.slots.push_back({its.inner_index, clamped(other)});
    }
  }

  /// iproute2 puts the program of section "ID/KEY" into the array with that id.
  void add_numbered_programs(MapSpec& map, std::uint32_t id) const {
    for (std::size_t index = 0; index < source_.object.functions().size(); ++index) {
      const Function& function = source_.function(index);
      char* end = nullptr;
      if (!function.is_program || std::strtoul(function.section.c_str(), &end, 0) != id || *end != '/') continue;
      const char* digits = end + 1;
      const std::uint32_t key = clamped(std::strtoul(digits, &end, 0));
      if (end != digits && *end == '\0') map.slots.push_back({key, clamped(index)});
    }
  }

  void add_section(std::size_t index) {
    const ElfSection& section = source_.image.sections[index];
    if (section.name.starts_with(".addr_space.")) {
      const auto arena = std::ranges::find(catalog_.specs, kArenaMap, &MapSpec::type);
      if (arena != catalog_.specs.end()) catalog_.sections[index] = arena - catalog_.specs.begin();
      return;
    }
    if (!is_data_section(section.name) || section.is_code() || size_of(section) == 0) return;
    const BtfType* variables = btf_.find(BtfKind::DataSection, section.name);
    catalog_.sections[index] = catalog_.specs.size();
    catalog_.specs.push_back({.name = section.name,
                              .type = BPF_MAP_TYPE_ARRAY,
                              .key_size = sizeof(std::uint32_t),
                              .value_size = clamped(size_of(section)),
                              .max_entries = 1,
                              .flags = section.name.starts_with(".rodata") ? std::uint32_t{BPF_F_RDONLY_PROG} : 0,
                              .btf_value = variables == nullptr ? 0 : clamped(variables - btf_.types().data()),
                              .is_section = true,
                              .initial = section.data,
                              .is_frozen = section.name.starts_with(".rodata")});
  }

  const Source& source_;
  const Btf& btf_;
  MapDeclarations declarations_;
  MapCatalog catalog_;
  /// By index into the catalog.
  std::map<std::size_t, LegacyFields> legacy_;
};

}  // namespace

bool holds_maps(const MapSpec& map) {
  return map.type == BPF_MAP_TYPE_ARRAY_OF_MAPS || map.type == BPF_MAP_TYPE_HASH_OF_MAPS;
}

std::vector<MapSpec> inner_map_guesses(const MapCatalog& maps) {
  constexpr std::array kUsualTypes{
      BPF_MAP_TYPE_LRU_HASH,        BPF_MAP_TYPE_HASH,        BPF_MAP_TYPE_LPM_TRIE,    BPF_MAP_TYPE_ARRAY,
      BPF_MAP_TYPE_LRU_PERCPU_HASH, BPF_MAP_TYPE_PERCPU_HASH, BPF_MAP_TYPE_PERCPU_ARRAY};
  std::vector<MapSpec> guesses;
  const auto add = [&](const MapSpec& map) {
    const auto alike = [&](const MapSpec& other) {
      return other.key_size == map.key_size && other.value_size == map.value_size;
    };
    if (std::ranges::none_of(guesses, alike)) guesses.push_back(map);
  };
  for (const std::uint32_t type : kUsualTypes) {
    for (const MapSpec& map : maps.specs) {
      if (map.type == type && !map.is_section) add(map);
    }
  }
  add({.name = "a hash of 8-byte values", .type = BPF_MAP_TYPE_HASH, .key_size = 4, .value_size = 8});
  return guesses;
}

MapCatalog catalog_maps(const Source& source) { return Cataloguer(source).catalog(); }

}  // namespace bpftrim
