// The one reader of maps. It knows three dialects: the structs that BTF describes in `.maps`, the legacy structs of
// numbers in `maps`, and sections of global variables, of which loaders make arrays with one element.

#include "elf/maps.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "elf/btf/type_shapes.h"
#include "elf/contents.h"
#include "elf/file/byte_access.h"
#include "elf/file/section_names.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

/// No kernel creates a map with such a size, whereas zero would leave the size to the application.
std::uint32_t clamped(std::uint64_t size) { return std::min<std::uint64_t>(size, UINT32_MAX); }

/// A legacy definition, with zeros beyond its end. libbpf, iproute2, Cilium and Aya agree up to `flags`. After that,
/// the kernel's old samples have the index of the inner map and a NUMA node, and iproute2 has the rest as named. Only
/// with `inner_id` does the length tell them apart.
struct LegacyFields {
  struct Common {
    MapShape shape;
    std::uint32_t max_entries;
  } common;
  std::uint32_t flags;
  std::uint32_t id;
  std::uint32_t pinning;
  std::uint32_t inner_id;
  std::uint32_t inner_index;
};
constexpr std::uint32_t kNoInnerIndex = UINT32_MAX;

/// BPF_ANNOTATE_KV_PAIR gave a legacy map its types, in a struct whose name starts so.
constexpr std::string_view kAnnotation = "____btf_map_";

class MapReader {
 public:
  explicit MapReader(Object::Contents& contents)
      : contents_(contents), image_(contents.image), btf_(contents.btf), maps_(contents.maps), shapes_(btf_) {}

  void read() {
    index_types();
    find_symbols();
    for (const auto& [place, symbols] : symbols_) add_map(place, symbols);
    link_legacy_maps();
    for (std::size_t section = 0; section < image_.sections.size(); ++section) {
      add_initializers(section);
      add_data_map(section);
    }
  }

 private:
  using Place = std::pair<std::size_t, std::uint64_t>;

  void index_types() {
    for (const BtfType& type : btf_.types()) {
      if (type.kind == BtfKind::DataSection) data_sections_.emplace(type.name, &type);
      if (type.kind == BtfKind::Struct && type.name.starts_with(kAnnotation))
        annotations_.emplace(type.name.substr(kAnnotation.size()), &type);
    }
    if (!data_sections_.contains(".maps")) return;
    for (const BtfMember& member : data_sections_.at(".maps")->members) {
      const BtfType& variable = btf_.type(member.type);
      if (variable.kind != BtfKind::Variable) continue;
      const BtfType& fields = btf_.resolve(variable.target);
      if (fields.kind == BtfKind::Struct) declarations_[variable.name].emplace(member.value, &fields);
    }
  }

  void find_symbols() {
    LimitedSum count(input_limit::kMaps);
    for (const ElfSymbol& symbol : image_.symbols) {
      if (!symbol.in_section() || symbol.type == STT_SECTION || symbol.name.empty()) continue;
      if (!is_map_section(image_.sections[symbol.section].name)) continue;
      count.add(1);
      symbols_[{symbol.section, symbol.value}].push_back(&symbol);
    }
  }

  void add_map(const Place& place, const std::vector<const ElfSymbol*>& symbols) {
    MapDefinition map;
    // Of a map and its aliases, only the map itself is in BTF.
    for (const ElfSymbol* symbol : symbols) {
      if (map.shape.type != 0) break;
      map = is_legacy_map_section(image_.sections[place.first].name) ? legacy_map(*symbol) : btf_map(*symbol);
    }
    std::tie(map.section, map.offset) = place;
    contents_.maps_by_place.emplace(place, maps_.size());
    maps_.push_back(std::move(map));
  }

  MapDefinition btf_map(const ElfSymbol& symbol) {
    const auto found = declarations_.find(symbol.name);
    if (found == declarations_.end()) return {.name = symbol.name};
    // A compiler leaves the offsets in BTF at zero. A linker, which can make static namesakes, fills them in.
    const auto exact = found->second.find(symbol.value);
    const MapDeclaration declared(btf_, *(exact != found->second.end() ? exact : found->second.begin())->second);
    MapDefinition map = declared_map(symbol.name, declared);
    if (const BtfMember* values = declared.field("values")) {
      map.shape.value_size = sizeof(std::int32_t);  // Maps and programs are stored as file descriptors.
      first_slots_[maps_.size()] = symbol.value + values->value / 8;
    }
    if (const auto inner = declared.inner(); inner && map.holds_maps() && !inner->fields().empty())
      set_inner(map, declared_map(map.name + ".inner", *inner));
    return map;
  }

  MapDefinition declared_map(std::string name, const MapDeclaration& declared) {
    MapDefinition map{
        .name = std::move(name),
        .shape = {clamped(declared.number("type")), clamped(declared.key_size()), clamped(declared.value_size())},
        .max_entries = clamped(declared.number("max_entries")),
        .flags = clamped(declared.number("map_flags")),
        .extra = declared.number("map_extra"),
        .is_pinned = declared.number("pinning") != 0};
    set_types(map, declared.type("key"), declared.type("value"));
    return map;
  }

  MapDefinition legacy_map(const ElfSymbol& symbol) {
    const LegacyFields& fields = legacy_[maps_.size()] = legacy_fields(symbol);
    MapDefinition map{.name = symbol.name,
                      .shape = fields.common.shape,
                      .max_entries = fields.common.max_entries,
                      .flags = fields.flags,
                      .is_pinned = fields.pinning != 0,
                      .is_legacy = true};
    if (const auto pair = annotations_.find(map.name); pair != annotations_.end() && pair->second->members.size() >= 2)
      set_types(map, pair->second->members[0].type, pair->second->members[1].type);
    return map;
  }

  [[nodiscard]] LegacyFields legacy_fields(const ElfSymbol& symbol) const {
    const ElfSection& section = image_.sections[symbol.section];
    LegacyFields fields{};
    if (section.type == SHT_NOBITS) return fields;
    const std::string what = fmt::format("the definition of map {}", symbol.name);
    fields.common = read_at<LegacyFields::Common>(section.data, symbol.value, what);
    // It ends with its section, at the next map, or where one of its symbols does.
    std::uint64_t size = std::min<std::uint64_t>(sizeof fields, section.data.size() - symbol.value);
    const auto own = symbols_.find({symbol.section, symbol.value});
    if (const auto next = std::next(own); next != symbols_.end() && next->first.first == symbol.section)
      size = std::min(size, next->first.second - symbol.value);
    for (const ElfSymbol* alias : own->second) size = alias->size == 0 ? size : std::min(size, alias->size);
    std::memcpy(static_cast<void*>(&fields), &section.data[symbol.value], size);
    if (size < sizeof fields) fields.inner_index = kNoInnerIndex;
    return fields;
  }

  void set_types(MapDefinition& map, BtfId key, BtfId value) try {
    map.key_type = key;
    map.value_type = value;
    for (const BtfId type : {key, value}) {
      map.has_managed_fields |= shapes_.special_fields(type).is_managed;
      map.has_deferred_work |= shapes_.special_fields(type).defers_work;
    }
  } catch (const InputError&) {
    // A type that cannot be followed may hold anything. Loaders can create the map without it.
    map.has_managed_fields = map.has_deferred_work = true;
  }

  void set_inner(MapDefinition& map, MapDefinition inner) {
    names_.add(inner.name.size());
    map.has_managed_fields |= inner.has_managed_fields;
    map.has_deferred_work |= inner.has_deferred_work;
    inner.slots = {};
    map.inner = {std::move(inner)};
  }

  void add_slot(MapDefinition& map, std::uint64_t key, std::size_t target) {
    slots_.add(1);
    map.slots.push_back({clamped(key), clamped(target)});
  }

  /// The relocations in the `values` of the section's maps.
  void add_initializers(std::size_t index) {
    const ElfSection& section = image_.sections[index];
    if (section.name != ".maps") return;
    const auto& places = contents_.maps_by_place;
    for (const ElfRelocation& relocation : section.relocations) {
      const auto next = places.upper_bound({index, relocation.offset});
      if (next == places.begin() || std::prev(next)->first.first != index) continue;
      const auto first = first_slots_.find(std::prev(next)->second);
      if (first == first_slots_.end() || relocation.offset < first->second) continue;
      MapDefinition& map = maps_[first->first];
      const Place target(image_.symbols[relocation.symbol].section, image_.pointee(section, relocation));
      const std::uint64_t key = (relocation.offset - first->second) / sizeof(std::uint64_t);
      const auto program = contents_.function_starting_at(target.first, target.second);
      if (map.shape.type == BPF_MAP_TYPE_PROG_ARRAY && program) add_slot(map, key, *program);
      if (map.holds_maps() && places.contains(target)) add_slot(map, key, places.at(target));
    }
  }

  /// iproute2 puts the program of section "ID/KEY" into the array with that id. These are by the id.
  [[nodiscard]] std::map<std::uint64_t, std::vector<MapSlot>> numbered_programs() const {
    std::map<std::uint64_t, std::vector<MapSlot>> programs;
    for (std::size_t index = 0; index < contents_.functions.size(); ++index) {
      const Function& function = contents_.functions[index];
      char* end = nullptr;
      const std::uint64_t id = std::strtoul(function.section.c_str(), &end, 0);
      if (!function.is_program || id == 0 || *end != '/') continue;
      const char* digits = end + 1;
      const std::uint32_t key = clamped(std::strtoul(digits, &end, 0));
      if (end != digits && *end == '\0') programs[id].push_back({key, clamped(index)});
    }
    return programs;
  }

  void link_legacy_maps() {
    auto programs = numbered_programs();
    for (const auto& [index, fields] : legacy_) {
      MapDefinition& map = maps_[index];
      if (map.holds_maps()) link_inner_maps(map, fields);
      if (map.shape.type != BPF_MAP_TYPE_PROG_ARRAY) continue;
      for (const MapSlot& slot : programs[fields.id]) add_slot(map, slot.key, slot.target);
    }
  }

  void link_inner_maps(MapDefinition& map, const LegacyFields& fields) {
    const MapDefinition* inner = nullptr;
    std::size_t position = 0;
    for (const auto& [other, its] : legacy_) {
      // An index of zero is as likely to mean that the application supplies the inner map.
      const bool named = fields.inner_id != 0 ? its.id == fields.inner_id : fields.id != 0 && position == fields.id;
      ++position;
      if (!named || maps_[other].holds_maps()) continue;
      inner = &maps_[other];
      if (fields.inner_id != 0 && its.inner_index != kNoInnerIndex) add_slot(map, its.inner_index, other);
    }
    if (inner != nullptr) set_inner(map, *inner);
  }

  void add_data_map(std::size_t index) {
    const ElfSection& section = image_.sections[index];
    if (!is_data_section(section.name) || section.is_code() || size_of(section) == 0) return;
    const auto variables = data_sections_.find(section.name);
    contents_.data_maps.push_back({.name = section.name,
                                   .shape = {BPF_MAP_TYPE_ARRAY, sizeof(std::uint32_t), clamped(size_of(section))},
                                   .max_entries = 1,
                                   .flags = section.name.starts_with(".rodata") ? std::uint32_t{BPF_F_RDONLY_PROG} : 0,
                                   .value_type = variables == data_sections_.end() ? 0 : btf_.id_of(*variables->second),
                                   .is_section = true,
                                   .section = index});
  }

  Object::Contents& contents_;
  const ElfImage& image_;
  const Btf& btf_;
  std::vector<MapDefinition>& maps_;
  TypeShapes shapes_;
  /// The first type of each name.
  std::map<std::string, const BtfType*> data_sections_;
  std::map<std::string, const BtfType*> annotations_;
  /// The structs in `.maps`, by the name and the offset of their variables.
  std::map<std::string_view, std::map<std::uint64_t, const BtfType*>> declarations_;
  /// A map's own symbol and its aliases.
  std::map<Place, std::vector<const ElfSymbol*>> symbols_;
  /// By the index of a map: its legacy fields, or the offset of its `values` in the section.
  std::map<std::size_t, LegacyFields> legacy_;
  std::map<std::size_t, std::uint64_t> first_slots_;
  LimitedSum slots_{input_limit::kRelocations};
  LimitedSum names_{input_limit::kNames};
};

}  // namespace

bool MapDefinition::holds_maps() const {
  return shape.type == BPF_MAP_TYPE_ARRAY_OF_MAPS || shape.type == BPF_MAP_TYPE_HASH_OF_MAPS;
}

MapShape MapDefinition::inner_sizes() const {
  if (is_legacy || inner.empty()) return {};
  return {.key_size = inner.front().shape.key_size, .value_size = inner.front().shape.value_size};
}

void read_maps(Object::Contents& contents) { MapReader(contents).read(); }

}  // namespace bpftrim
