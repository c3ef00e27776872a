#include "driver/specialize/inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "elf/linkage.h"
#include "proof/specialize/constants.h"
#include "support/error.h"
#include "support/text.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

/// The variables that lie in a dump of their section. The compiler's own constants follow the source, and not a dump.
void add_constants(const Object& object, const MapDump& dump, Specialization& specialization) {
  const Linkage linkage = linkage_of(object);
  for (const Global& constant : list_constants(object)) {
    if (object.image().sections[constant.section].name != dump.map) continue;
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

/// Arming finds a map that differs from what its dump was taken to say, but a frozen one needs no arming.
void require_faithful(const MapDump& dump, const Object& object, bool is_frozen) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(printable(fmt::format("the dump of map {} {}", dump.map, cause)));
  };
  const std::uint32_t stated = object.map_named(dump.map).max_entries;
  const std::size_t declared = dump.is_section || stated == 0 ? dump.listed : stated;
  if (dump.listed > declared || (is_frozen && dump.is_array && dump.listed < declared))
    refuse(fmt::format("has {} elements, and the object declares {}", dump.listed, declared));
  if (is_frozen && !dump.cut_field.empty())
    refuse(fmt::format("has {} only up to its first zero; dump with -j", dump.cut_field));
}

Snapshot snapshot_of(MapDump& dump) {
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
  for (const std::string& name : names) {
    try {
      if (specializer.object().map_named(name).is_section) {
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
  const Object& object = specializer.object();
  Specialization specialization;
  std::vector<MapDump> dumps = read_map_dumps(flags.maps, object);
  for (MapDump& dump : dumps) {
    require_faithful(dump, object, dump.is_section && dump.map.starts_with(".rodata"));
    if (!dump.is_section) {
      specialization.snapshots.push_back(snapshot_of(dump));
    } else if (!dump.entries.empty()) {
      add_constants(object, dump, specialization);
    }
  }
  std::ranges::sort(specialization.snapshots, {}, &Snapshot::map);
  mark(specializer, specialization, "--frozen", flags.frozen, &Snapshot::is_frozen);
  for (const MapDump& dump : dumps) {
    if (std::ranges::count(flags.frozen, dump.map) > 0) require_faithful(dump, object, true);
  }
  mark(specializer, specialization, "--vouch", flags.vouched, &Snapshot::is_vouched);
  for (const auto& [name, value] : flags.constants)
    specialization.constants[name] = encode(constant_named(object, name), value);
  specializer.validate(specialization);
  return specialization;
}

}  // namespace bpftrim
