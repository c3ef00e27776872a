#include "driver/specialize/lookup_shares.h"

#include <algorithm>

#include "formats/cost_file.h"
#include "passes/specialize/planner.h"

namespace bpftrim {
namespace {

/// An instruction, by its function's name and its slot.
using SlotOfFunction = std::pair<std::string, std::uint32_t>;

/// In picoseconds. Of several maps that reach one call, the slowest counts.
std::map<SlotOfFunction, std::int64_t> lookup_costs(const Specializer& specializer, const Workload& workload,
                                                    const CostProfile& costs) {
  std::map<SlotOfFunction, std::int64_t> found;
  for (const MapUse& use : specializer.uses()) {
    const auto entries = std::ranges::count(workload.entries, use.definition.name, &MapEntry::map);
    for (const AccessSite& site : use.sites) {
      if (site.access != MapAccess::Lookup) continue;
      std::int64_t& cost = found[{site.id.function, site.id.slot}];
      cost = std::max(cost, lookup_cost(use, entries) + (site.id.map.empty() ? 0 : costs.of(CostClass::MapDispatch)));
    }
  }
  return found;
}

}  // namespace

void add_other_lookups(const Specializer& specializer, SpecializationReport& report) {
  for (const MapUse& use : specializer.uses()) {
    const std::string& map = use.definition.name;
    if (std::ranges::count(report.maps, map, &SpecializationReport::Map::name) > 0) continue;
    const std::string reason = specializer.obstacle({.map = map, .is_vouched = true}).value_or("its map has no dump");
    for (const AccessSite& site : use.sites) {
      if (site.access == MapAccess::Lookup)
        report.sites.push_back({site.id, map, source_of(specializer.object(), site), {}, reason});
    }
  }
  std::ranges::stable_sort(report.sites, {}, &SpecializationReport::Site::id);
}

void add_time_shares(const Specializer& specializer, const std::vector<Contestant>& entries, const Workload& workload,
                     Kernel& kernel, SpecializationReport& report) {
  const CostProfile& costs = default_cost_profile();
  const std::map<SlotOfFunction, std::int64_t> lookups = lookup_costs(specializer, workload, costs);
  std::map<SlotOfFunction, double> runs;
  double total = 0;
  int counted = 0;
  for (Contestant entry : entries) {
    const auto profile = run_obstacle(kernel, entry) ? std::nullopt : count_runs(kernel, entry, workload).profile;
    if (!profile) continue;
    ++counted;
    for (const auto& [index, counts] : profile->functions) {
      const Function& function = entry.object.function(index);
      for (const Insn& insn : function.code) {
        if (insn.op == Op::Label) continue;
        const auto lookup = lookups.find({function.name, insn.origin});
        total +=
            counts.at(insn.origin) * static_cast<double>(lookup == lookups.end() ? costs.of(insn) : lookup->second);
        if (lookup != lookups.end()) runs[lookup->first] += counts.at(insn.origin);
      }
    }
  }
  if (total == 0) return;
  for (SpecializationReport::Site& site : report.sites) {
    const SlotOfFunction place{site.id.function, site.id.slot};
    site.runs = runs[place] / counted;
    site.time_share = runs[place] * static_cast<double>(lookups.at(place)) / total;
  }
}

}  // namespace bpftrim
