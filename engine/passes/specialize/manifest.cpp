#include "passes/specialize/manifest.h"

#include <algorithm>

#include "elf/file/byte_access.h"
#include "elf/inner_maps.h"
#include "include/bpftrim/manifest.h"
#include "proof/specialize/snapshot_model.h"

namespace bpftrim {
namespace {

constexpr std::string_view kWhat = "the manifest in " BPFTRIM_TABLES;

Manifest::Map read_map(ByteView tables, const bpftrim_map& record) {
  Manifest::Map map{.shape = {record.type, record.key_size, record.value_size},
                    .flags = record.flags,
                    .count = record.count,
                    .checksum = record.checksum,
                    .site_guard = record.site_guard};
  for (std::uint64_t at = record.name_offset; read_at<char>(tables, at, kWhat) != 0; ++at)
    map.name += read_at<char>(tables, at);
  if ((record.flags & BPFTRIM_LISTED_ONLY) == 0) return map;
  if (record.key_size == 0) throw InputError(fmt::format("{} lists keys of no size", kWhat));
  const std::uint64_t keys_size = std::uint64_t{record.count} * record.key_size;
  for (ByteView keys = slice(tables, record.keys_offset, keys_size, kWhat); !keys.empty();
       keys = keys.subspan(record.key_size))
    map.listed_keys.emplace_back(keys.begin(), keys.begin() + record.key_size);
  if ((record.flags & BPFTRIM_ENTRY_GUARDS) == 0) return map;
  const std::uint64_t after_keys = record.keys_offset + keys_size;
  map.entry_guards = read_at<std::uint32_t>(tables, after_keys, kWhat);
  for (std::uint64_t i = 0; i < record.count; ++i)
    map.hashes.push_back(read_at<std::uint64_t>(tables, after_keys + sizeof map.entry_guards + 8 * i, kWhat));
  return map;
}

/// The entries of one map, with the zero elements of an array.
std::map<Bytes, Bytes> contents_of(const MapDefinition& map, const std::vector<MapEntry>& entries) {
  std::map<Bytes, Bytes> contents;
  for (const MapEntry& entry : entries) {
    if (entry.map == map.name) contents[entry.key] = entry.value;
  }
  add_zero_elements(map, contents);
  return contents;
}

template <class Number>
void set_initial(ElfImage& image, std::string_view section, std::uint32_t offset, Number value) {
  const auto index = image.find_section(section);
  if (!index || !lies_within(offset, sizeof value, image.sections[*index].data.size()))
    throw InputError(fmt::format("{} does not fit the section {}", kWhat, section));
  write_at(image.sections[*index].data, offset, value);
}

}  // namespace

std::optional<Manifest> read_manifest(const Object& object) {
  const ElfImage& image = object.image();
  const auto section = image.find_section(BPFTRIM_TABLES);
  if (!section) return std::nullopt;
  const Bytes& tables = image.sections[*section].data;
  const auto header = read_at<bpftrim_manifest>(tables, 0, kWhat);
  if (header.format == 0 || header.format > BPFTRIM_MANIFEST_FORMAT)
    throw InputError(fmt::format("{} has the format {}, and this bpftrim reads up to {}", kWhat, header.format,
                                 BPFTRIM_MANIFEST_FORMAT));
  if (header.map_count > 2 * object.maps().size())
    throw InputError(fmt::format("{} has more maps than the object", kWhat));
  Manifest manifest{.version = header.version, .marks_offset = header.marks_offset, .marks_size = header.marks_size};
  // Names and keys have bytes of their own, so that a small manifest cannot ask for much.
  std::uint64_t used = 0;
  for (std::uint32_t index = 0; index < header.map_count; ++index) {
    const Manifest::Map& map =
        manifest.maps.emplace_back(read_map(tables, read_at<bpftrim_map>(tables, manifest_size(index), kWhat)));
    used += map.name.size() + map.listed_keys.size() * map.shape.key_size;
    if (used > tables.size()) throw InputError(fmt::format("{} has names or keys that overlap", kWhat));
  }
  return manifest;
}

std::optional<std::string> mismatched_map(const Object& object, const std::vector<MapEntry>& entries) {
  for (const Manifest::Map& expected : read_manifest(object).value_or(Manifest{}).maps) {
    const auto definition = std::ranges::find(object.maps(), expected.name, &MapDefinition::name);
    if (definition == object.maps().end()) return expected.name;
    Manifest::Map actual = expected;
    const MapDefinition map = (expected.flags & BPFTRIM_INNER) != 0 ? inner_maps_of(*definition) : *definition;
    add_up(actual, contents_of(map, entries));
    if (actual.count != expected.count || actual.checksum != expected.checksum) return map.name;
  }
  return std::nullopt;
}

Object armed(const Object& object, const std::map<std::uint32_t, std::uint32_t>& sample_rates) {
  const std::optional<Manifest> manifest = read_manifest(object);
  if (!manifest) return object;
  ElfImage image = object.image();
  if (manifest->version != 0) set_initial(image, BPFTRIM_GUARD, 0, manifest->version);
  for (const Manifest::Map& map : manifest->maps) {
    if (map.has_site_guard()) set_initial(image, BPFTRIM_STATE, map.site_guard, bpftrim_site_guard{1, 1});
    for (std::uint32_t i = 0; i < map.hashes.size(); ++i)
      set_initial(image, BPFTRIM_STATE, map.entry_guards + i * sizeof(bpftrim_entry_guard),
                  bpftrim_entry_guard{.armed = 1});
  }
  for (const auto& [offset, rate] : sample_rates) set_initial(image, BPFTRIM_STATE, offset, rate);
  return Object::parse(write_elf(image), "the armed object");
}

}  // namespace bpftrim
