#include "driver/watch/watched_maps.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "driver/specialize/inputs.h"
#include "elf/file/byte_access.h"
#include "elf/file/section_names.h"
#include "elf/inner_maps.h"
#include "proof/specialize/snapshot_model.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// Each takes a slot of the hook, which looks through all of them at every update on the machine.
constexpr std::size_t kMostInnerMaps = 128;
/// A connection table with room for more is not read whole.
constexpr std::uint32_t kLargestReadTable = 1 << 14;
constexpr std::size_t kRememberedSamples = 1 << 13;

std::string name_of_inner_map(const std::string& snapshot, const Bytes& key) {
  return fmt::format("{}{:02x}", snapshot, fmt::join(key, ""));
}

bool is_resized(const MapDefinition& map, const bpf_map_info& live) {
  return live.key_size != map.shape.key_size || live.value_size != map.shape.value_size;
}

bool has_access(const Input& input, std::size_t program, const MapUse& use, MapAccess access) {
  const std::vector<std::size_t> reach = input.reach(program);
  return std::ranges::any_of(use.sites, [&](const AccessSite& site) {
    return (site.access == access || (access == MapAccess::Update && site.may_write)) &&
           std::ranges::count(reach, site.function) > 0;
  });
}

/// Why the live map will not do, where the declared one would.
std::optional<std::string> live_obstacle(const Input& input, std::size_t program, const MapUse& use,
                                         const bpf_map_info& live, const Snapshot& claims) {
  const MapDefinition& map = use.definition;
  const bool is_array = live.type == BPF_MAP_TYPE_ARRAY || live.type == BPF_MAP_TYPE_PERCPU_ARRAY;
  // Arming compares the sizes of inner maps.
  if (use.outer_key_size == 0 &&
      (live.type != map.shape.type || is_resized(map, live) || (is_array && live.max_entries != map.max_entries)))
    return "its type or size is not the declared one";
  // Only the program that is swapped in clears site guards.
  for (const std::size_t other : input.programs()) {
    if (other != program && has_access(input, other, use, MapAccess::Update))
      return fmt::format("the program {} updates it", input.function(other).name);
  }
  if (claims.is_frozen || claims.is_vouched) return std::nullopt;
  if ((live.map_flags & BPF_F_MMAPABLE) != 0)
    return "it can be mapped into memory; vouch for it if nothing stores there";
  if (use.find(MapAccess::Update) != nullptr)
    return "the program updates it, and may be attached elsewhere too; vouch for it if it is not";
  return std::nullopt;
}

/// Whether a program of the object may write a map that the kernel does not list as one of its own.
bool has_indirect_writer(const Object& object) {
  const auto is_iterator = [](const Function& function) { return may_iterate_over_elements(function.section); };
  return std::ranges::any_of(object.maps(), &MapDefinition::holds_maps) ||
         std::ranges::any_of(object.functions(), is_iterator);
}

/// Objects that share a map have a name each for it once they are linked.
bool has_writing_alias(const Specializer& specializer, const LiveMaps& maps, const std::string& name) {
  return std::ranges::any_of(specializer.uses(), [&](const MapUse& use) {
    const auto other = maps.find(use.definition.name);
    return other != maps.end() && other->first != name && other->second.info().id == maps.at(name).info().id &&
           !use.is_read_only();
  });
}

/// Leaves out what the programs may have changed.
bool was_updated(const MapUse& use, const Snapshot& before, const Snapshot& now) {
  if (use.is_read_only() && is_large_array(use.definition)) {
    return std::ranges::any_of(now.entries, [&](const auto& entry) {
      return before.entries.contains(entry.first) && before.entries.at(entry.first) != entry.second;
    });
  }
  if (use.is_read_only()) return before != now;
  return use.find(MapAccess::Update) == nullptr &&
         !std::ranges::equal(before.entries | std::views::keys, now.entries | std::views::keys);
}

}  // namespace

void validate(const MapClaims& claims, const Specializer& specializer) {
  Specialization frozen;
  for (const std::string& name : claims.frozen) {
    frozen.snapshots.push_back({.map = name, .is_frozen = true});
    if (specializer.object().map_named(name).holds_maps())
      frozen.snapshots.push_back({.map = inner_name(name), .is_frozen = true});
  }
  specializer.validate(frozen);
}

WatchedMaps::WatchedMaps(const Input& input, std::size_t program, const Specializer& specializer, const LiveMaps& maps,
                         const MapClaims& claims, const std::vector<ObjectInstance>& instances)
    : foreign_programs_(instances, maps) {
  const std::map<std::string, std::uint32_t> slack = read_slack(specializer, claims.slack);
  for (const MapUse& use : specializer.uses()) {
    const std::string& name = use.definition.name;
    const std::string declared = outer_name(name).value_or(name);
    if (!maps.contains(declared)) continue;
    const bpf_map_info& live = maps.at(declared).info();
    if (name == declared && is_resized(use.definition, live)) resized_.insert(name);
    if (!has_access(input, program, use, MapAccess::Lookup)) continue;

    Snapshot snapshot{.map = name,
                      .is_frozen = claims.frozen.contains(declared),
                      .is_vouched = claims.vouched.contains(declared),
                      .slack = slack.contains(name) ? slack.at(name) : 0};
    const bool needs_look = !snapshot.is_frozen && !snapshot.is_vouched && (live.map_flags & BPF_F_RDONLY_PROG) == 0;
    std::optional<std::string> live_reason = live_obstacle(input, program, use, live, snapshot);
    if (has_writing_alias(specializer, maps, declared))
      live_reason = "another of the objects shares it, and may write it";
    // A pin is no obstacle here, since `look_around` finds the programs of other objects.
    snapshot.is_vouched |= !has_indirect_writer(input.object);
    const std::optional<std::string> reason = specializer.obstacle(snapshot);
    if (reason || live_reason) {
      obstacles_.emplace(name, reason ? *reason : *live_reason);
    } else {
      tables_.emplace(name, Table{use, maps.at(declared), snapshot, needs_look});
    }
  }
}

LiveMaps WatchedMaps::guarded() const {
  LiveMaps maps;
  for (const auto& [name, table] : tables_) {
    if (table.snapshot.is_frozen) continue;
    maps.emplace(outer_name(name).value_or(name), table.live);
    if (table.has_too_many_maps()) continue;
    for (const auto& [key, inner] : table.inner_maps) maps.emplace(name_of_inner_map(name, key), inner);
  }
  return maps;
}

std::string WatchedMaps::snapshot_of(const std::string& guarded) {
  const std::size_t bracket = guarded.find("[]");
  return bracket == std::string::npos ? guarded : inner_name(guarded.substr(0, bracket));
}

bool WatchedMaps::add_inner_maps(std::set<std::string>& names) const {
  const auto is_same = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.info().id == other.second.info().id;
  };
  bool are_same = true;
  for (const auto& [name, table] : tables_) {
    if (!table.is_read || table.snapshot.is_frozen || !names.contains(outer_name(name).value_or(""))) continue;
    for (const auto& [key, inner] : table.inner_maps) names.insert(name_of_inner_map(name, key));
    are_same &= std::ranges::equal(table.live.inner_maps(), table.inner_maps, is_same);
  }
  return are_same;
}

bool WatchedMaps::Table::has_too_many_maps() const { return inner_maps.size() > kMostInnerMaps; }

void WatchedMaps::Table::read() {
  const auto read_from = [&](const LiveMap& map, const Bytes& outer_key) {
    const bool is_large = is_large_array(use.definition) ||
                          (use.find(MapAccess::Update) != nullptr && map.info().max_entries > kLargestReadTable);
    map.read_into(snapshot, is_large ? &samples : nullptr, outer_key);
  };
  snapshot.differs_by_cpu = false;
  if (use.outer_key_size == 0) return read_from(live, {});
  inner_maps = live.inner_maps();
  is_read = !has_too_many_maps();
  if (!is_read) return;
  for (const auto& [key, inner] : inner_maps) read_from(inner, key);
}

void WatchedMaps::note_samples(const std::string& map, const KeyCounts& keys) {
  Table& table = tables_.at(map);
  if (table.later_samples.size() > kRememberedSamples) table.samples = std::exchange(table.later_samples, {});
  for (const Bytes& key : keys | std::views::keys) {
    table.samples.insert(key);
    table.later_samples.insert(key);
  }
}

bool WatchedMaps::is_shared(const Table& table) const {
  return table.needs_look && foreign_programs_.user_of(table.snapshot.map);
}

std::map<std::string, std::string> WatchedMaps::left_alone() const {
  std::map<std::string, std::string> reasons = obstacles_;
  for (const auto& [name, table] : tables_) {
    if (table.has_too_many_maps()) reasons.emplace(name, fmt::format("there are more than {} of them", kMostInnerMaps));
    if (!is_shared(table)) continue;
    reasons.emplace(name, fmt::format("the program {} uses it; vouch for it if that only reads",
                                      foreign_programs_.user_of(name).value()));
  }
  return reasons;
}

void WatchedMaps::look_around() {
  if (std::ranges::any_of(tables_ | std::views::values, &Table::needs_look)) foreign_programs_.refresh();
}

std::set<std::string> WatchedMaps::read(const std::function<bool(const std::string&)>& wanted) {
  std::set<std::string> updated;
  for (auto& [name, table] : tables_) {
    const Snapshot before = table.snapshot;
    const bool was_read = std::exchange(table.is_read, wanted(name) && !is_shared(table));
    table.snapshot.entries.clear();
    if (!table.is_read) continue;
    table.read();
    if (!was_read || !table.is_read || !was_updated(table.use, before, table.snapshot)) continue;
    if (before.is_frozen) throw InputError(fmt::format("--frozen {}: the map has changed", name));
    updated.insert(name);
  }
  return updated;
}

std::vector<Snapshot> WatchedMaps::snapshots() const {
  std::vector<Snapshot> all;
  for (const auto& [name, table] : tables_) {
    if (table.is_read) all.push_back(table.snapshot);
  }
  return all;
}

KeyCounts WatchedMaps::coarsened(const std::string& map, KeyCounts keys) const {
  const Table& table = tables_.at(map);
  if (table.use.definition.shape.type != BPF_MAP_TYPE_LPM_TRIE) return keys;
  const std::uint32_t length_at = table.use.outer_key_size;
  std::uint32_t longest = 0;
  for (const auto& [key, value] : table.snapshot.entries)
    longest = std::max(longest, read_at<std::uint32_t>(key, length_at));
  KeyCounts joined;
  for (const auto& [sampled, count] : keys) {
    Bytes key = sampled;
    for (std::size_t bit = 8 * (length_at + sizeof longest) + longest; bit < 8 * key.size(); ++bit)
      key[bit / 8] &= ~(0x80 >> bit % 8);
    joined[key] += count;
  }
  return joined;
}

}  // namespace bpftrim
