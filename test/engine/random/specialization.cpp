#include <algorithm>

#include "passes/specialize/manifest.h"
#include "passes/specialize/specializer.h"
#include "random/trials.h"

namespace bpftrim {
namespace {

Snapshot snapshot_of(const std::string& map, const std::vector<MapEntry>& entries) {
  Snapshot snapshot{.map = map};
  for (const MapEntry& entry : entries) {
    if (entry.map == map) snapshot.entries[entry.key] = entry.value;
  }
  return snapshot;
}

/// A few keys take nearly all of it, or many take a little. Some are not in the map.
KeyCounts any_traffic(const RandomMap& map, const Snapshot& snapshot, Random& random) {
  KeyCounts counts;
  for (std::size_t keys = 1 + random.below(random.one_in(4) ? 40 : 6); keys > 0; --keys) {
    const bool is_listed = map.kind != RandomMap::Kind::Trie && !snapshot.entries.empty() && random.one_in(2);
    const auto place = static_cast<std::ptrdiff_t>(random.below(snapshot.entries.size()));
    const Bytes key = is_listed ? std::next(snapshot.entries.begin(), place)->first : any_key(map, random);
    counts[key] += 1U << random.below(12);
  }
  return counts;
}

Specialization any_specialization(const Specializer& specializer, const std::vector<MapEntry>& entries,
                                  Random& random) {
  Specialization specialization{.ring_size = 4};
  if (random.one_in(2)) specialization.constants["setting"] = entries.front().value;
  for (const MapUse& use : specializer.uses()) {
    if (use.find(MapAccess::Lookup) == nullptr || random.one_in(10)) continue;
    Snapshot& snapshot = specialization.snapshots.emplace_back(snapshot_of(use.definition.name, entries));
    snapshot.is_frozen = use.is_read_only() && random.one_in(4);
    const RandomMap& map = *std::ranges::find(kRandomMaps, snapshot.map, &RandomMap::name);
    for (const AccessSite& site : use.sites) {
      if (site.access != MapAccess::Lookup) continue;
      if (!random.one_in(4)) specialization.traffic[site.id] = any_traffic(map, snapshot, random);
      if (random.one_in(8)) specialization.sampled.insert(site.id);
    }
  }
  return specialization;
}

/// What the maps may hold once the control plane has cleared the guard.
std::vector<MapEntry> later_entries(const Object& object, const Specialization& specialization,
                                    const std::vector<MapEntry>& entries, Random& random) {
  const auto is_fixed = [&](const MapEntry& entry) {
    const auto snapshot = std::ranges::find(specialization.snapshots, entry.map, &Snapshot::map);
    return entry.map == ".rodata" || (snapshot != specialization.snapshots.end() && snapshot->is_frozen);
  };
  std::vector<MapEntry> later = any_entries(object, random);
  std::erase_if(later, is_fixed);
  std::ranges::copy_if(entries, std::back_inserter(later), is_fixed);
  return later;
}

}  // namespace

RandomTrial specialization_trial(const RandomProgram& program, Kernel& kernel, Random& random) {
  RandomTrial trial = plain_trial(program, kernel, random);
  const std::vector<MapEntry> entries = trial.expectations.front().entries;
  Specializer specializer(program.object);
  const Specialization specialization = any_specialization(specializer, entries, random);
  const SpecializedObject result = specializer.specialize(specialization);
  trial.start = result.object;
  for (const SpecializationReport::Site& site : result.report.sites) {
    for (const SitePass pass : site.passes) trial.passes.emplace_back(to_text(pass));
  }

  std::map<std::uint32_t, std::uint32_t> gates;
  for (const Sampler& sampler : result.samplers) gates[sampler.rate_offset] = random.one_in(2) ? kSampleAll : 0;
  if (read_manifest(result.object))
    trial.expectations.front().prepare = [gates](const Object& object) { return armed(object, gates); };
  trial.expect_as(program.object, later_entries(program.object, specialization, entries, random), kernel);
  return trial;
}

}  // namespace bpftrim
