#include <algorithm>
#include <span>

#include "driver/specialize/inputs.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using Cover = SpecializationReport::Cover;

/// A rewrite file need not hold what made no difference. Returns whether there was any such thing.
bool drop_what_is_unused(Specialization& specialization, const SpecializationReport& report) {
  bool has_dropped =
      0 != std::erase_if(specialization.snapshots, [&](const Snapshot& snapshot) {
        return std::ranges::find(report.maps, snapshot.map, &SpecializationReport::Map::name)->cover == Cover::Unused;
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

class SiteBisection {
 public:
  SiteBisection(Specializer& specializer, const ResultObstacle& obstacle)
      : specializer_(specializer), obstacle_(obstacle) {}

  /// Specializes as many of `sites` as the obstacle allows, by bisection.
  void admit(Specialization& specialization, std::span<const SiteId> sites) {
    Specialization tried = specialization;
    for (const SiteId& site : sites) tried.plain_sites.erase(site);
    const auto problem = obstacle_(specializer_.specialize(tried).object);
    if (!problem) {
      specialization = std::move(tried);
    } else if (sites.size() == 1) {
      refusals[sites.front()] = *problem;
    } else {
      admit(specialization, sites.first(sites.size() / 2));
      admit(specialization, sites.subspan(sites.size() / 2));
    }
  }

  std::map<SiteId, std::string> refusals;

 private:
  Specializer& specializer_;
  const ResultObstacle& obstacle_;
};

/// Returns why each site had to stay as it is.
std::map<SiteId, std::string> leave_refused_sites(Specializer& specializer, Specialization& specialization,
                                                  const SpecializationReport& report, const ResultObstacle& obstacle) {
  std::vector<SiteId> changed;
  for (const SpecializationReport::Site& site : report.sites) {
    specialization.plain_sites.insert(site.id);
    if (!site.passes.empty()) changed.push_back(site.id);
  }
  if (const auto problem = obstacle(specializer.specialize(specialization).object))
    throw InputError("with the given constants, " + *problem);
  SiteBisection bisection(specializer, obstacle);
  if (!changed.empty()) bisection.admit(specialization, changed);
  return std::move(bisection.refusals);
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
  }
  report.sites = std::move(first.sites);
  report.maps = std::move(first.maps);
}

}  // namespace

FittedSpecialization fit_specialization(Specializer& specializer, Specialization specialization,
                                        const ResultObstacle& obstacle) {
  SpecializedObject result = specializer.specialize(specialization);
  SpecializationReport first = result.report;
  if (drop_what_is_unused(specialization, first)) result = specializer.specialize(specialization);
  std::map<SiteId, std::string> refusals;
  if (obstacle(result.object)) {
    refusals = leave_refused_sites(specializer, specialization, result.report, obstacle);
    result = specializer.specialize(specialization);
  }
  complete(result.report, std::move(first), refusals);
  return {std::move(specialization), std::move(result)};
}

}  // namespace bpftrim
