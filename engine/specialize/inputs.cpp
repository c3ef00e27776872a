#include "specialize/inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "specialize/constants.h"
#include "support/error.h"
#include "traffic/map_dump.h"

namespace bpftrim {
namespace {

/// The variables that lie in a dump of their section.
void add_constants(const Source& source, const std::string& section, const Bytes& dump,
                   Specialization& specialization) {
  for (const Global& constant : list_constants(source)) {
    if (source.image.sections[constant.section].name != section) continue;
    const ByteView value = ByteView(dump).subspan(constant.offset, constant.size);
    specialization.constants[constant.name].assign(value.begin(), value.end());
  }
}

Snapshot snapshot_of(MapDump& dump, const Object& object) {
  const std::uint32_t declared = std::ranges::find(object.maps(), dump.map, &MapDefinition::name)->max_entries;
  if (declared != 0 && dump.listed > declared) {
    throw InputError(
        fmt::format("the dump of map {} has {} elements, and the object declares {}", dump.map, dump.listed, declared));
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
    if (!dump.is_section) {
      specialization.snapshots.push_back(snapshot_of(dump, source.object));
    } else if (!dump.entries.empty()) {
      add_constants(source, dump.map, dump.entries.front().value, specialization);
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
