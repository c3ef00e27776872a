#include "driver/specialize/fitting.h"

#include <algorithm>
#include <span>

#include "proof/specialize/snapshot_model.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// Of a large array, only sampled elements can be copied.
void drop_unsampled_elements(const Specializer& specializer, Specialization& specialization) {
  for (const MapUse& use : specializer.uses()) {
    const auto snapshot = std::ranges::find(specialization.snapshots, use.definition.name, &Snapshot::map);
    if (snapshot == specialization.snapshots.end() || !is_large_array(use.definition)) continue;
    std::erase_if(snapshot->entries, [&](const auto& entry) {
      return std::ranges::none_of(use.sites, [&](const AccessSite& site) {
        const auto traffic = specialization.traffic.find(site.id);
        return traffic != specialization.traffic.end() && traffic->second.contains(entry.first);
      });
    });
  }
}

/// A rewrite file need not hold what made no difference. Returns whether there was any such thing.
bool drop_what_is_unused(Specialization& specialization, const SpecializationReport& report) {
  bool has_dropped = 0 != std::erase_if(specialization.snapshots, [&](const Snapshot& snapshot) {
                       return std::ranges::find(report.maps, snapshot.map, &SpecializationReport::Map::name)->cover ==
                              SpecializationReport::Cover::Unused;
                     });
  for (const SpecializationReport::Site& site : report.sites) {
    if (!site.passes.empty() || specialization.traffic.erase(site.id) == 0) continue;
    has_dropped = true;
    // Without its samples it might get a guess.
    if (std::ranges::count(specialization.snapshots, site.map, &Snapshot::map) > 0)
      specialization.plain_sites.insert(site.id);
  }
  return has_dropped;
}

/// Specializes all of `sites`, or else none and says why.
std::optional<std::string> admit_together(Specializer& specializer, Specialization& specialization,
                                          std::span<const SiteId> sites, const ResultObstacle& obstacle,
                                          Deadline deadline) {
  if (sites.empty()) return std::nullopt;
  Specialization tried = specialization;
  for (const SiteId& site : sites) tried.plain_sites.erase(site);
  std::optional<std::string> problem = obstacle(specializer.specialize(tried, deadline).object);
  if (!problem) specialization = std::move(tried);
  return problem;
}

/// Specializes as many of `sites` as the obstacle allows, by bisection. Returns why each of the others had to stay.
std::map<SiteId, std::string> admit_sites(Specializer& specializer, Specialization& specialization,
                                          std::span<const SiteId> sites, const ResultObstacle& obstacle,
                                          Deadline deadline) {
  const auto problem = admit_together(specializer, specialization, sites, obstacle, deadline);
  if (!problem) return {};
  if (sites.size() == 1) return {{sites.front(), *problem}};
  auto refusals = admit_sites(specializer, specialization, sites.first(sites.size() / 2), obstacle, deadline);
  refusals.merge(admit_sites(specializer, specialization, sites.subspan(sites.size() / 2), obstacle, deadline));
  return refusals;
}

/// Returns why each site had to stay as it is. The sites that packets reach come first, since all sites of a fused
/// program share one verifier's budget. Near that limit a load is slow, so the function's other sites get one try.
std::map<SiteId, std::string> leave_refused_sites(Specializer& specializer, Specialization& specialization,
                                                  std::vector<SpecializationReport::Site> sites,
                                                  const ResultObstacle& obstacle, Deadline deadline) {
  std::ranges::stable_sort(sites, std::greater(), &SpecializationReport::Site::time_share);
  std::vector<SiteId> hot, beside_hot, others;
  for (const SpecializationReport::Site& site : sites) {
    specialization.plain_sites.insert(site.id);
    if (site.passes.empty()) continue;
    const bool is_beside_hot = std::ranges::count(hot, site.id.function, &SiteId::function) > 0;
    (site.time_share > 0 ? hot : is_beside_hot ? beside_hot : others).push_back(site.id);
  }
  if (const auto problem = obstacle(specializer.specialize(specialization, deadline).object))
    throw InputError("with the given constants, " + *problem);
  std::map<SiteId, std::string> refusals = admit_sites(specializer, specialization, hot, obstacle, deadline);
  refusals.merge(admit_sites(specializer, specialization, others, obstacle, deadline));
  if (const auto problem = admit_together(specializer, specialization, beside_hot, obstacle, deadline)) {
    for (const SiteId& site : beside_hot)
      refusals[site] = "no packet came to it, and with all such lookups, " + *problem;
  }
  return refusals;
}

/// The first report knows the snapshots that were dropped, and why the sites without passes have none.
void complete(SpecializationReport& report, SpecializationReport first, const std::map<SiteId, std::string>& refusals) {
  for (SpecializationReport::Site& site : first.sites) {
    const auto now = std::ranges::find_if(report.sites,
                                          [&](const auto& each) { return each.id == site.id && each.map == site.map; });
    if (now != report.sites.end() && !(now->passes.empty() && site.passes.empty())) site = *now;
    if (const auto refusal = refusals.find(site.id); refusal != refusals.end()) site.reason = refusal->second;
  }
  for (SpecializationReport::Map& map : first.maps) {
    if (const auto now = std::ranges::find(report.maps, map.name, &SpecializationReport::Map::name);
        now != report.maps.end())
      map = *now;
    const auto is_refused = [&](const auto& site) { return site.map == map.name && refusals.contains(site.id); };
    if (map.cover == SpecializationReport::Cover::Unused && std::ranges::any_of(first.sites, is_refused))
      map.reason = "the new code of its lookups would not load";
  }
  report.sites = std::move(first.sites);
  report.maps = std::move(first.maps);
}

}  // namespace

FittedSpecialization fit_specialization(Specializer& specializer, Specialization specialization,
                                        const ResultObstacle& obstacle, Deadline deadline, const SiteTimer& timer) {
  std::map<std::string, std::size_t> sizes;
  for (const Snapshot& snapshot : specialization.snapshots) sizes[snapshot.map] = snapshot.entries.size();
  drop_unsampled_elements(specializer, specialization);
  SpecializedObject result = specializer.specialize(specialization, deadline);
  SpecializationReport first = result.report;
  if (drop_what_is_unused(specialization, first)) result = specializer.specialize(specialization, deadline);
  std::map<SiteId, std::string> refusals;
  if (obstacle(result.object)) {
    if (timer) timer(result.report);
    refusals = leave_refused_sites(specializer, specialization, result.report.sites, obstacle, deadline);
    result = specializer.specialize(specialization, deadline);
  }
  complete(result.report, std::move(first), refusals);
  for (SpecializationReport::Map& map : result.report.maps) map.entries = sizes.at(map.name);
  return {std::move(specialization), std::move(result)};
}

}  // namespace bpftrim
