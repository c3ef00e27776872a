#include <linux/bpf.h>

#include <algorithm>

#include "elf/inner_maps.h"
#include "include/bpftrim/manifest.h"
#include "proof/specialize/checker.h"
#include "proof/specialize/manifest.h"

namespace bpftrim {
namespace {

Manifest::Map manifest_entry(const ProvedSpecialization& proved, const SnapshotModel& model) {
  Manifest::Map map{.name = outer_name(model.name()).value_or(model.name()), .shape = model.shape()};
  if (!model.has_values) map.flags |= BPFTRIM_KEYS_ONLY;
  if (model.is_frozen) map.flags |= BPFTRIM_FROZEN;
  if (model.use->outer_key_size != 0) map.flags |= BPFTRIM_INNER;
  if (model.use->definition.holds_maps()) map.flags |= BPFTRIM_OUTER;
  if (model.is_partial) {
    const std::set<Bytes>& keys = proved.copied_keys().at(&model);
    map.flags |= BPFTRIM_LISTED_ONLY | (model.is_written ? 0 : BPFTRIM_UNWRITTEN);
    map.listed_keys.assign(keys.begin(), keys.end());
  }
  if (model.is_written) map.site_guard = proved.goal().site_guard_of(model);
  if (const EntryGuards* guards = proved.data().guards_of(model)) {
    map.flags |= BPFTRIM_ENTRY_GUARDS;
    map.entry_guards = guards->offset;
    map.listed_keys.resize(guards->numbers.size());
    for (const auto& [key, number] : guards->numbers) map.listed_keys[number] = key;
  }
  add_up(map, model.entries);
  return map;
}

/// Writes it at the start of the tables, and appends its names and keys.
void write_manifest(const Manifest& manifest, Bytes& tables) {
  const auto count = static_cast<std::uint32_t>(manifest.maps.size());
  // A control plane that was built with the first headers can arm what needs no more.
  const bool is_first_format =
      std::ranges::all_of(manifest.maps, [](const auto& map) { return map.flags < BPFTRIM_UNWRITTEN; });
  write_at(tables, 0,
           bpftrim_manifest{is_first_format ? 1U : BPFTRIM_MANIFEST_FORMAT, manifest.version, count,
                            manifest.marks_offset, manifest.marks_size, 0});
  for (std::size_t index = 0; index < count; ++index) {
    const Manifest::Map& map = manifest.maps[index];
    const auto name_offset = static_cast<std::uint32_t>(tables.size());
    tables.insert(tables.end(), map.name.c_str(), map.name.c_str() + map.name.size() + 1);
    const auto keys_offset = static_cast<std::uint32_t>(tables.size());
    for (const Bytes& key : map.listed_keys) tables.insert(tables.end(), key.begin(), key.end());
    if ((map.flags & BPFTRIM_ENTRY_GUARDS) != 0) append_value(tables, map.entry_guards);
    for (const std::uint64_t hash : map.hashes) append_value(tables, hash);
    write_at(tables, manifest_size(index),
             bpftrim_map{map.checksum, map.count, map.flags, name_offset, keys_offset, map.site_guard, map.shape.type,
                         map.shape.key_size, map.shape.value_size});
  }
  tables.resize((tables.size() + 7) / 8 * 8);
}

Additions additions_for(const ProvedSpecialization& proved) {
  std::set<RefId> used;
  for (const auto& [index, function] : proved.functions()) {
    for (const Insn& insn : function.code) used.insert(insn.ref);
  }
  const SampleArray samples = proved.samples();
  Additions additions;
  if (proved.relied_on().empty() && samples.count == 0 && used.lower_bound(kFirstAddedRef) == used.end())
    return additions;

  const PrivateData& data = proved.data();
  Manifest manifest{.marks_offset = data.marks_offset(), .marks_size = data.marks_size()};
  for (const SnapshotModel* model : proved.relied_on()) {
    manifest.maps.push_back(manifest_entry(proved, *model));
    if (!model->is_frozen) used.insert(kGuardRef);
    if (model->is_written) used.insert(kStateRef);
  }
  if (used.contains(kGuardRef)) {
    manifest.version = proved.goal().version;
    additions.sections[kGuardRef] = {BPFTRIM_GUARD, "bpftrim_guard", Bytes(sizeof manifest.version)};
  }
  if (used.contains(kStateRef) || samples.count != 0 || data.marks_size() != 0)
    additions.sections[kStateRef] = {BPFTRIM_STATE, "bpftrim_state",
                                     Bytes((data.marks_offset() + data.marks_size() + 7) / 8 * 8)};
  if (samples.count != 0)
    additions.maps[kSamplesRef] = {
        BPFTRIM_SAMPLES, {BPF_MAP_TYPE_PERCPU_ARRAY, sizeof(std::uint32_t), samples.size}, samples.count};
  additions.sections[kTablesRef] = {BPFTRIM_TABLES, "bpftrim_tables", data.tables()};
  write_manifest(manifest, additions.sections[kTablesRef].data);
  return additions;
}

}  // namespace

std::uint32_t manifest_size(std::size_t map_count) {
  return sizeof(bpftrim_manifest) + map_count * sizeof(bpftrim_map);
}

void add_up(Manifest::Map& map, const std::map<Bytes, Bytes>& entries) {
  map.count = map.checksum = 0;
  map.hashes.clear();
  const auto add = [&](const Bytes& key, const Bytes& value) {
    const std::uint64_t hash =
        bpftrim_hash(key.data(), key.size(), value.data(), (map.flags & BPFTRIM_KEYS_ONLY) != 0 ? 0 : value.size());
    ++map.count;
    map.checksum += hash;
    if ((map.flags & BPFTRIM_ENTRY_GUARDS) != 0) map.hashes.push_back(hash);
  };
  if ((map.flags & BPFTRIM_LISTED_ONLY) == 0) {
    for (const auto& [key, value] : entries) add(key, value);
  }
  for (const Bytes& key : map.listed_keys) {
    if (const auto entry = entries.find(key); entry != entries.end()) add(key, entry->second);
  }
}

Object specialized_object(const ProvedSpecialization& proved) {
  std::map<std::size_t, Code> bodies;
  for (const auto& [index, function] : proved.functions()) bodies[index] = function.code;
  Object object = with_constants(proved.goal().survey.object, proved.goal().specialization.constants);
  const Additions additions = additions_for(proved);
  if (bodies.empty() && additions.sections.empty()) return object;
  return Object::parse(with_additions(object, std::move(bodies), additions), "the result");
}

}  // namespace bpftrim
