#include "proof/specialize/snapshot_model.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <bit>

#include "bpf/helpers.h"
#include "elf/file/byte_access.h"
#include "support/text.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kPrefixOffset = sizeof(std::uint32_t);
constexpr std::uint64_t kLargestArrayBytes = 4 << 20;
constexpr std::uint32_t kLongestArray = 1 << 16;

/// The key of the outer map, the length of a key, and that many bits after it.
Bytes prefix_mask(const MapUse& use, std::uint32_t length) {
  const std::uint32_t start = use.outer_key_size + kPrefixOffset;
  Bytes mask(use.definition.shape.key_size);
  std::fill_n(mask.begin(), start + length / 8, 0xff);
  if (length % 8 != 0) mask[start + length / 8] = static_cast<std::uint8_t>(0xff00 >> length % 8);
  return mask;
}

bool may_copy_values(const MapUse& use) {
  return !use.definition.has_managed_fields && !use.definition.holds_maps() &&
         use.find(MapAccess::ValueWrite) == nullptr && use.find(MapAccess::ValueEscape) == nullptr;
}

KeyClass common_bits(const std::map<Bytes, Bytes>& entries) {
  const Bytes& first = entries.begin()->second;
  Bytes mask(first.size(), 0xff);
  for (const auto& [key, value] : entries) {
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] &= ~(value[i] ^ first[i]);
  }
  return {mask, masked(first, mask)};
}

/// Only a whole new element of a hash table can be announced by the program that stores it.
std::optional<std::string> writer_obstacle(const ObjectSurvey& survey, const MapUse& use) {
  const Object& object = survey.object;
  const std::uint32_t type = use.definition.shape.type;
  if (const AccessSite* site = use.find(MapAccess::MapEscape))
    return "it goes to code that may write it, " + place_of(object, *site);
  const AccessSite* update = use.find(MapAccess::Update);
  if (update != nullptr && type != BPF_MAP_TYPE_HASH && type != BPF_MAP_TYPE_LRU_HASH)
    return "it is updated " + place_of(object, *update) + ", and guards cover that only for hash and LRU hash maps";
  // Each of its lookups is then judged by what becomes of its own result.
  if (update != nullptr && !survey.is_first_edition && !use.is_held && !use.definition.has_managed_fields)
    return std::nullopt;
  if (const AccessSite* site = use.find(MapAccess::StaleRead))
    return "a value is read after an update that may have freed it, " + place_of(object, *site);
  if (may_copy_values(use) || (update == nullptr && !is_plain_array(type))) return std::nullopt;
  if (const AccessSite* site = use.find(MapAccess::ValueWrite))
    return "its values are written " + place_of(object, *site);
  if (const AccessSite* site = use.find(MapAccess::ValueEscape))
    return "a pointer to its values goes where they may be written, " + place_of(object, *site);
  return "its values hold fields that the kernel manages";
}

}  // namespace

bool is_large_array(const MapDefinition& map) {
  return is_plain_array(map.shape.type) && (map.max_entries > kLongestArray ||
                                            std::uint64_t{map.max_entries} * map.shape.value_size > kLargestArrayBytes);
}

Bytes masked(ByteView key, ByteView mask) {
  Bytes result(mask.size());
  for (std::size_t i = 0; i < mask.size(); ++i) result[i] = key[i] & mask[i];
  return result;
}

Bytes without_bits(ByteView mask, ByteView bits) {
  Bytes result(mask.size());
  for (std::size_t i = 0; i < mask.size(); ++i) result[i] = mask[i] & ~bits[i];
  return result;
}

int count_bits(ByteView mask) {
  int count = 0;
  for (const std::uint8_t byte : mask) count += std::popcount(byte);
  return count;
}

bool has_bits(ByteView mask, ByteView part) {
  return std::ranges::equal(mask, part, [](std::uint8_t all, std::uint8_t some) { return (some & ~all) == 0; });
}

bool KeyClass::has(ByteView key) const { return masked(key, mask) == value; }

std::optional<KeyClass> KeyClass::within(const KeyClass& other) const {
  KeyClass both = *this;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (((value[i] ^ other.value[i]) & mask[i] & other.mask[i]) != 0) return std::nullopt;
    both.mask[i] |= other.mask[i];
    both.value[i] |= other.value[i];
  }
  return both;
}

const Bytes* Lookups::find(ByteView key) const {
  for (const Group& group : groups) {
    if (const auto found = group.entries.find(masked(key, group.mask)); found != group.entries.end())
      return found->second;
  }
  return nullptr;
}

std::size_t Lookups::size() const {
  std::size_t count = 0;
  for (const Group& group : groups) count += group.entries.size();
  return count;
}

void Lookups::narrow(const KeyClass& keys) {
  for (Group& group : groups) {
    const Bytes mask = masked(group.mask, keys.mask);
    const Bytes value = masked(keys.value, mask);
    std::erase_if(group.entries, [&](const auto& entry) { return masked(entry.first, mask) != value; });
  }
  std::erase_if(groups, [](const Group& group) { return group.entries.empty(); });
}

SnapshotModel::SnapshotModel(const MapUse& map_use, const Snapshot& snapshot)
    : use(&map_use),
      entries(snapshot.entries),
      is_frozen(snapshot.is_frozen),
      is_written(map_use.find(MapAccess::Update) != nullptr),
      is_written_in_place(is_written && (!may_copy_values(map_use) || map_use.find(MapAccess::StaleRead) != nullptr)),
      is_partial(is_written || is_large_array(map_use.definition)),
      slack(snapshot.slack),
      needs_marks(!is_frozen && evicts_entries(shape().type)),
      uniform(KeyClass::any(shape().value_size)) {
  has_values = (is_written || may_copy_values(map_use)) && !snapshot.differs_by_cpu;
  add_zero_elements(use->definition, entries);
  if (has_values && !is_partial && !entries.empty()) uniform = common_bits(entries);
}

bool SnapshotModel::is_array() const { return is_plain_array(shape().type); }

bool SnapshotModel::is_lpm() const { return shape().type == BPF_MAP_TYPE_LPM_TRIE; }

Lookups SnapshotModel::lookups(std::uint32_t prefix_length) const {
  const std::uint32_t size = shape().key_size;
  Lookups result{KeyClass::any(size)};
  if (!is_lpm()) {
    if (!entries.empty()) result.groups.push_back({Bytes(size, 0xff)});
    for (const auto& [key, value] : entries)
      result.groups[0].entries.emplace_hint(result.groups[0].entries.end(), key, &value);
    return result;
  }
  const std::uint32_t length_at = use->outer_key_size;
  write_at(result.domain.mask, length_at, ~std::uint32_t{0});
  write_at(result.domain.value, length_at, prefix_length);
  std::map<std::uint32_t, Lookups::Group, std::greater<>> by_length;
  for (const auto& [key, value] : entries) {
    const auto length = read_at<std::uint32_t>(key, length_at);
    if (length > prefix_length) continue;
    Lookups::Group& group = by_length[length];
    if (group.mask.empty()) group.mask = prefix_mask(*use, length);
    Bytes prefix = masked(key, group.mask);
    write_at(prefix, length_at, prefix_length);
    group.entries.emplace(std::move(prefix), &value);
  }
  for (auto& [length, group] : by_length) result.groups.push_back(std::move(group));
  return result;
}

std::optional<std::string> snapshot_obstacle(const ObjectSurvey& survey, const MapUse& use, const Snapshot& snapshot,
                                             const std::set<std::string>& excluded) {
  const MapDefinition& map = use.definition;
  const bool is_array = is_plain_array(map.shape.type);
  const std::uint32_t shortest_key =
      use.outer_key_size + 1 + (map.shape.type == BPF_MAP_TYPE_LPM_TRIE ? kPrefixOffset : 0);
  if (use.outer_key_size != 0 && is_array) return "the kernel inlines a lookup in an inner array";
  if (map.shape.type == 0 || map.shape.key_size < shortest_key || map.shape.key_size > kStackSize ||
      map.shape.value_size == 0 || (is_array && (map.max_entries == 0 || map.shape.key_size != sizeof(std::uint32_t))))
    return "the object does not declare its type and sizes";
  if (!has_plain_values(map.shape.type) && (!map.holds_maps() || survey.is_first_edition))
    return "only hash, array, LPM, per-CPU and LRU maps, and maps of maps, are specialized";
  if (use.outer_key_size == 3 || use.outer_key_size > 4) return "the keys of its outer map do not have 1, 2 or 4 bytes";
  if (use.find(MapAccess::Lookup) == nullptr) return "no program looks anything up in it";
  if (auto obstacle = writer_obstacle(survey, use)) return obstacle;
  if (survey.is_first_edition && is_large_array(map)) return "the array is too large to gain";
  if (is_array && snapshot.differs_by_cpu) return "its values differ from CPU to CPU";
  if (snapshot.is_frozen) return std::nullopt;
  if (survey.may_sleep) return "it is not frozen, and the guards cannot wait for a program that may sleep";
  if (use.unseen_writer && !snapshot.is_vouched)
    return *use.unseen_writer + "; vouch for it if all writes are announced";
  for (const AccessSite& site : use.sites) {
    if ((site.access == MapAccess::Update || site.may_write) && excluded.contains(site.id.function))
      return "it is updated " + place_of(survey.object, site) + ", which must not change";
  }
  return std::nullopt;
}

void add_zero_elements(const MapDefinition& map, std::map<Bytes, Bytes>& entries) {
  if (!is_plain_array(map.shape.type) || is_large_array(map)) return;
  for (std::uint32_t index = 0; index < map.max_entries; ++index) {
    Bytes key;
    append_value(key, index);
    entries.try_emplace(std::move(key), map.shape.value_size);
  }
}

void validate_entries(const MapUse& use, const Snapshot& snapshot) {
  const MapDefinition& map = use.definition;
  std::set<Bytes> prefixes;
  for (const auto& [key, value] : snapshot.entries) {
    const auto refuse = [&, &key = key](std::string_view cause) {
      return InputError(fmt::format("map {}: the entry with the key {:02x} {}", map.name, fmt::join(key, " "), cause));
    };
    if (map.shape.key_size == 0 || map.shape.value_size == 0) return;
    if (key.size() != map.shape.key_size || value.size() != map.shape.value_size) {
      throw refuse(fmt::format("has {} and {} bytes, and the map's keys and values have {} and {}", key.size(),
                               value.size(), map.shape.key_size, map.shape.value_size));
    }
    if (key.size() < use.outer_key_size + sizeof(std::uint32_t)) continue;
    const auto number = read_at<std::uint32_t>(key, use.outer_key_size);
    if (is_plain_array(map.shape.type) && map.max_entries != 0 && number >= map.max_entries)
      throw refuse(fmt::format("lies beyond the {} elements of the array", map.max_entries));
    if (map.shape.type != BPF_MAP_TYPE_LPM_TRIE) continue;
    if (number > (key.size() - use.outer_key_size - kPrefixOffset) * 8)
      throw refuse(fmt::format("has no {} bits for its prefix", number));
    if (!prefixes.insert(masked(key, prefix_mask(use, number))).second) throw refuse("repeats a prefix");
  }
}

std::string source_of(const Object& object, const AccessSite& site) {
  const auto line = object.source_line(site.function, site.id.slot);
  if (!line || line->line == 0) return "";
  return printable(fmt::format("{}:{}", std::filesystem::path(line->file).filename().string(), line->line));
}

std::string place_of(const Object& object, const AccessSite& site) {
  const std::string source = source_of(object, site);
  return fmt::format("in {} at {}", site.id.function, source.empty() ? fmt::format("slot {}", site.id.slot) : source);
}

}  // namespace bpftrim
