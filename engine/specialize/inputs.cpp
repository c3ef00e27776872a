#include "specialize/inputs.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "object/linkage.h"
#include "specialize/constants.h"
#include "support/error.h"
#include "support/text.h"
#include "traffic/map_dump.h"

namespace bpftrim {
namespace {

/// The variables that lie in a dump of their section. The compiler's own constants follow the source, and not a dump.
void add_constants(const Source& source, const MapDump& dump, Specialization& specialization) {
  const Linkage linkage = linkage_of(source.object);
  for (const Global& constant : list_constants(source)) {
    if (source.image.sections[constant.section].name != dump.map) continue;
    const ByteView value = ByteView(dump.entries.front().value).subspan(constant.offset, constant.size);
    const std::vector<DataItem>& items = linkage.data.at(constant.section);
    const auto item = std::ranges::find(items, constant.name, &DataItem::name);
    if (item == items.end() || !item->is_constant) {
      specialization.constants[constant.name].assign(value.begin(), value.end());
    } else if (!std::ranges::equal(value, item->initial)) {
      throw InputError(printable(
          fmt::format("the dump of {} is of another build: the constant {} differs", dump.map, constant.name)));
    }
  }
}

/// `is_unguarded` means that no arming will compare the map with what its dump was taken to say.
void require_faithful(const MapDump& dump, bool is_unguarded) {
  if (!dump.misplaced_field.empty()) {
    throw InputError(
        printable(fmt::format("in the dump of {}, {} is not what the object finds in the raw bytes; dump this build's "
                              "map, or edit a dump made without -j",
                              dump.map, dump.misplaced_field)));
  }
  if (is_unguarded && !dump.cut_field.empty())
    throw InputError(printable(
        fmt::format("the dump of {} has {} only up to its first zero; dump with -j", dump.map, dump.cut_field)));
}

Snapshot snapshot_of(MapDump& dump, const Object& object, bool is_frozen) {
  const MapDefinition& map = *std::ranges::find(object.maps(), dump.map, &MapDefinition::name);
  const bool is_array = map.shape.type == BPF_MAP_TYPE_ARRAY || map.shape.type == BPF_MAP_TYPE_PERCPU_ARRAY;
  if (map.max_entries != 0 &&
      (dump.listed > map.max_entries || (is_frozen && is_array && dump.listed < map.max_entries))) {
    throw InputError(fmt::format("the dump of map {} has {} elements, and the object declares {}", dump.map,
                                 dump.listed, map.max_entries));
  }
  Snapshot snapshot{.map = dump.map, .differs_by_cpu = dump.differs_by_cpu};
  for (MapEntry& entry : dump.entries) {
    const auto [known, is_new] = snapshot.entries.try_emplace(std::move(entry.key), entry.value);
    // A dump of a hash table that changes meanwhile can list a key again.
    if (!is_new && known->second != entry.value)
      throw InputError(
          fmt::format("the dump of map {} has two values for one key; dump it while it does not change", dump.map));
  }
  return snapshot;
}

/// Sets a flag of each named map's snapshot.
void mark(const Specializer& specializer, Specialization& specialization, std::string_view flag,
          const std::vector<std::string>& names, bool Snapshot::* field) {
  const MapLayouts layouts(specializer.object());
  for (const std::string& name : names) {
    try {
      if (layouts.named(name).is_section) {
        if (name.starts_with(".rodata")) continue;
        throw InputError("of the globals, only those in .rodata are folded");
      }
      Snapshot alone{.map = name};
      alone.*field = true;
      specializer.validate({.snapshots = {alone}});
      const auto snapshot = std::ranges::find(specialization.snapshots, name, &Snapshot::map);
      if (snapshot == specialization.snapshots.end()) throw InputError(fmt::format("there is no dump of map {}", name));
      (*snapshot).*field = true;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} {}: {}", flag, name, error.what()));
    }
  }
}

}  // namespace

Specialization read_specialization(const Specializer& specializer, const SpecializationFlags& flags) {
  specializer.validate({});
  const Source source(specializer.object());
  Specialization specialization;
  for (MapDump& dump : read_map_dumps(flags.maps, specializer.object())) {
    const bool is_frozen =
        dump.is_section ? dump.map.starts_with(".rodata") : std::ranges::count(flags.frozen, dump.map) > 0;
    require_faithful(dump, is_frozen);
    if (!dump.is_section) {
      specialization.snapshots.push_back(snapshot_of(dump, source.object, is_frozen));
    } else if (!dump.entries.empty()) {
      add_constants(source, dump, specialization);
    }
  }
  std::ranges::sort(specialization.snapshots, {}, &Snapshot::map);
  mark(specializer, specialization, "--frozen", flags.frozen, &Snapshot::is_frozen);
  mark(specializer, specialization, "--vouch", flags.vouched, &Snapshot::is_vouched);
  for (const auto& [name, value] : flags.constants)
    specialization.constants[name] = encode(constant_named(source, name), value);
  specializer.validate(specialization);
  return specialization;
}

}  // namespace bpftrim
