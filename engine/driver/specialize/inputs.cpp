#include "driver/specialize/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "bpf/helpers.h"
#include "elf/file/byte_access.h"
#include "elf/inner_maps.h"
#include "elf/linkage.h"
#include "include/bpftrim/manifest.h"
#include "passes/specialize/manifest.h"
#include "proof/specialize/constants.h"
#include "proof/specialize/snapshot_model.h"
#include "proof/splice/program_arrays.h"
#include "support/error.h"
#include "support/text.h"
#include "workload/comparison.h"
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
  const MapDefinition map = outer_name(dump.map) ? MapDefinition() : object.map_named(dump.map);
  const std::uint32_t stated = map.max_entries;
  const std::size_t declared = dump.is_section || stated == 0 ? dump.listed : stated;
  if (dump.listed > declared || (is_frozen && dump.is_array && dump.listed < declared && !is_large_array(map)))
    refuse(fmt::format("has {} elements, and the object declares {}", dump.listed, declared));
  if (is_frozen && !dump.cut_field.empty())
    refuse(fmt::format("has {} only up to its first zero; dump with -j", dump.cut_field));
}

Snapshot snapshot_of(MapDump& dump) {
  Snapshot snapshot{.map = dump.map, .differs_by_cpu = dump.differs_by_cpu};
  for (MapEntry& entry : dump.entries) {
    if (entry.map != dump.map) continue;
    const auto [known, is_new] = snapshot.entries.try_emplace(std::move(entry.key), entry.value);
    // A dump of a hash table that changes meanwhile can list a key again.
    if (!is_new && known->second != entry.value)
      throw InputError(
          fmt::format("the dump of map {} has two values for one key; dump it while it does not change", dump.map));
  }
  return snapshot;
}

/// Sets a flag of each named map's snapshot, and of that of its inner maps.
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
      const auto own = std::ranges::find(specialization.snapshots, name, &Snapshot::map);
      const auto inner = std::ranges::find(specialization.snapshots, inner_name(name), &Snapshot::map);
      const auto none = specialization.snapshots.end();
      // Only the outer map's dump shows that no inner map is missing, and nothing checks a frozen one later.
      if (own == none && (inner == none || alone.is_frozen))
        throw InputError(fmt::format("there is no dump of map {}", name));
      if (own != none) (*own).*field = true;
      if (inner != none) (*inner).*field = true;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} {}: {}", flag, name, error.what()));
    }
  }
}

/// Each element takes memory on every CPU.
constexpr std::size_t kMostSamples = 1 << 17;

/// The compiled code with its constants, and with samplers in place of all probes.
Specialization only_sampling(const Specializer& specializer, Specialization specialization,
                             const std::set<std::string>& unsampled) {
  specialization.sampled = specializer.sites_to_sample(specialization);
  for (const MapUse& use : specializer.uses()) {
    for (const AccessSite& site : use.sites) {
      specialization.plain_sites.insert(site.id);
      if (unsampled.contains(outer_name(use.definition.name).value_or(use.definition.name)))
        specialization.sampled.erase(site.id);
    }
  }
  const std::size_t share = kMostSamples / std::max<std::size_t>(specialization.sampled.size(), 1);
  specialization.ring_size = std::bit_floor(std::min(share, kMostProfiledPackets));
  return specialization;
}

/// `warmed` is a run of the warm-ups alone. Their samples are not those of the traffic.
void count_samples(const TestRun& run, const TestRun& warmed, const std::vector<Sampler>& samplers,
                   std::map<SiteId, KeyCounts>& traffic) {
  std::map<std::uint32_t, std::uint32_t> taken;
  for (const MapEntry& entry : warmed.maps) {
    if (entry.map == BPFTRIM_SAMPLES)
      taken[read_at<std::uint32_t>(entry.key, 0)] = read_at<SampleHeader>(entry.value, 0).taken;
  }
  for (const MapEntry& entry : run.maps) {
    if (entry.map != BPFTRIM_SAMPLES) continue;
    const auto index = read_at<std::uint32_t>(entry.key, 0);
    const Sampler& sampler = samplers.at(index / (samplers.front().ring_size + 1));
    if (const auto key = sampler.key_in(entry.value, taken[sampler.header]); key && index != sampler.header)
      ++traffic[sampler.site][*key];
  }
}

}  // namespace

Specialization read_specialization(const Specializer& specializer, const DeclaredSpecialization& declared) {
  return read_specialization(specializer, declared, read_map_dumps(declared.maps, specializer.object()));
}

Specialization read_specialization(const Specializer& specializer, const DeclaredSpecialization& declared,
                                   std::vector<MapDump> dumps) {
  specializer.validate({});
  const Object& object = specializer.object();
  Specialization specialization;
  for (MapDump& dump : dumps) {
    require_faithful(dump, object, dump.is_section && dump.map.starts_with(".rodata"));
    if (!dump.is_section) {
      specialization.snapshots.push_back(snapshot_of(dump));
    } else if (!dump.entries.empty()) {
      add_constants(object, dump, specialization);
    }
  }
  std::ranges::sort(specialization.snapshots, {}, &Snapshot::map);
  mark(specializer, specialization, "--frozen", declared.frozen, &Snapshot::is_frozen);
  for (const MapDump& dump : dumps) {
    if (std::ranges::count(declared.frozen, outer_name(dump.map).value_or(dump.map)) > 0)
      require_faithful(dump, object, true);
  }
  mark(specializer, specialization, "--vouch", declared.vouched, &Snapshot::is_vouched);
  for (const auto& [name, slack] : read_slack(specializer, declared.slack)) {
    const auto snapshot = std::ranges::find(specialization.snapshots, name, &Snapshot::map);
    if (snapshot == specialization.snapshots.end())
      throw InputError(fmt::format("--lru-slack: there is no dump of map {}", name));
    snapshot->slack = slack;
  }
  for (const auto& [name, value] : declared.constants)
    specialization.constants[name] = encode(constant_named(object, name), value);
  specializer.validate(specialization);
  return specialization;
}

std::map<std::string, std::uint32_t> read_slack(const Specializer& specializer, const std::vector<std::string>& texts) {
  std::map<std::string, std::uint32_t> slack;
  for (const std::string& text : texts) {
    try {
      const std::size_t equals = std::min(text.find('='), text.size());
      const std::string_view digits = std::string_view(text).substr(std::min(equals + 1, text.size()));
      std::uint32_t insertions = 0;
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), insertions);
      if (error != std::errc() || end != digits.end()) throw InputError("expected NAME=INSERTIONS");
      MapDefinition map = specializer.object().map_named(text.substr(0, equals));
      if (map.holds_maps()) map = inner_maps_of(map);
      if (!evicts_entries(map.shape.type)) throw InputError("that is no LRU map");
      specializer.validate({.snapshots = {{.map = map.name, .slack = insertions}}});
      if (!slack.emplace(map.name, insertions).second) throw InputError("that map is given twice");
    } catch (const InputError& error) {
      throw InputError(fmt::format("--lru-slack {}: {}", text, error.what()));
    }
  }
  return slack;
}

std::map<SiteId, KeyCounts> profile_traffic(Specializer& specializer, const Specialization& specialization,
                                            const std::vector<std::size_t>& programs, const Workload& workload,
                                            Kernel& kernel, const std::set<std::string>& unsampled, Deadline deadline,
                                            const LoadSetup& setup) {
  const SpecializedObject sampling =
      specializer.specialize(only_sampling(specializer, specialization, unsampled), deadline);
  std::map<SiteId, KeyCounts> traffic;
  if (sampling.samplers.empty()) return traffic;
  std::map<std::uint32_t, std::uint32_t> sample_rates;
  for (const Sampler& sampler : sampling.samplers) sample_rates[sampler.rate_offset] = kSampleAll;
  const Object object = armed(sampling.object, sample_rates);
  for (const std::size_t compiled : programs) {
    const Contestant entry{object, program_named(object, specializer.object().function(compiled).name), setup};
    const LoadResult verdict = kernel.load(object, {entry.program}, setup).front();
    if (!verdict.loaded || !runs_on_packets(verdict.type)) continue;
    Trial trial = trial_for(entry, workload);
    const TestRun run = kernel.run_trial(object, entry.program, trial, setup);
    trial.inputs.clear();
    const TestRun warmed = trial.warm_ups.empty() ? TestRun{} : kernel.run_trial(object, entry.program, trial, setup);
    count_samples(run, warmed, sampling.samplers, traffic);
  }
  return traffic;
}

}  // namespace bpftrim
