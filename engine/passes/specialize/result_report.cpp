#include <fmt/format.h>

#include <algorithm>

#include "passes/specialize/result.h"

namespace bpftrim {
namespace {

using Cover = SpecializationReport::Cover;

SpecializationReport::Site describe(const ObjectPlan::Site& site, const UnfoldedFunctions& functions) {
  SpecializationReport::Site report = site.report;
  const auto function = functions.find(site.access->function);
  const Reliance none;
  const Reliance& reliance = function == functions.end() ? none : function->second.reliance;
  const Position at = site.access->at;
  if (!reliance.probed.contains(at) && !report.passes.empty())
    report = {report.id,
              report.map,
              report.source,
              {},
              "it is dead code",
              0,
              0,
              report.nanoseconds_before,
              report.nanoseconds_before};
  if (reliance.known_keys.contains(at)) {
    if (report.passes.empty()) std::tie(report.keys, report.answered, report.nanoseconds_after) = std::tuple(1, 1, 0);
    report.passes.insert(report.passes.begin(), site.premise->entries.empty() ? SitePass::Empty : SitePass::KnownKey);
  }
  if (reliance.uniform.contains(site.premise) &&
      (reliance.assumed_uniform.contains(at) || reliance.probed.contains(at)))
    report.passes.push_back(SitePass::Uniform);
  report.passes.erase(std::unique(report.passes.begin(), report.passes.end()), report.passes.end());
  if (!report.passes.empty()) report.reason.clear();
  return report;
}

Cover cover_of(const SnapshotModel& premise) {
  if (premise.is_frozen) return Cover::Frozen;
  return premise.is_written ? Cover::SiteGuard : Cover::Guard;
}

void describe_map(const ObjectPlan& plan, const Snapshot& snapshot, const std::set<const SnapshotModel*>& used,
                  SpecializationReport& report) {
  SpecializationReport::Map& map =
      report.maps.emplace_back(SpecializationReport::Map{snapshot.map, snapshot.entries.size()});
  const auto obstacle = snapshot_obstacle(plan.survey, plan.specialization, snapshot);
  if (!obstacle) {
    const SnapshotModel& premise = *std::ranges::find(plan.premises, snapshot.map, &SnapshotModel::name);
    if (used.contains(&premise)) map.cover = cover_of(premise);
    if (map.cover == Cover::Unused) map.reason = "none of its lookups gains";
    return;
  }
  map.reason = *obstacle;
  for (const AccessSite& site : plan.survey.use_of(snapshot.map)->sites) {
    if (site.access == MapAccess::Lookup)
      report.sites.push_back({site.id, snapshot.map, source_of(plan.survey.object, site), {}, "its map is left alone"});
  }
}

std::vector<std::string> assumptions_of(const ObjectPlan& plan, const std::set<const SnapshotModel*>& used) {
  std::vector<std::string> frozen, guarded, vouched, constants;
  for (const SnapshotModel& premise : plan.premises) {
    if (!used.contains(&premise)) continue;
    (premise.is_frozen ? frozen : guarded).push_back(premise.name());
    if (!premise.is_frozen && premise.use->unseen_writer) vouched.push_back(premise.name());
  }
  for (const auto& [name, value] : plan.specialization.constants) constants.push_back(name);

  std::vector<std::string> sentences;
  const auto add = [&](const std::vector<std::string>& names, std::string_view claim) {
    if (!names.empty()) sentences.push_back(fmt::format("{}: {}", claim, fmt::join(names, ", ")));
  };
  add(frozen, "These maps hold their dumps before the first run, and never change");
  add(guarded,
      "The guard is armed only while these maps hold their dumps, and is cleared before any other program or process "
      "writes them");
  add(vouched, "The user vouches that nothing writes these maps unannounced");
  add(constants, "The application leaves these constants as given");
  return sentences;
}

}  // namespace

SpecializationReport result_report(const ObjectPlan& plan, const UnfoldedFunctions& functions) {
  SpecializationReport report;
  for (const ObjectPlan::Site& site : plan.sites) report.sites.push_back(describe(site, functions));
  const std::set<const SnapshotModel*> used = relied_on(plan, functions);
  for (const Snapshot& snapshot : plan.specialization.snapshots) describe_map(plan, snapshot, used, report);
  std::ranges::stable_sort(report.sites, {}, &SpecializationReport::Site::id);
  for (const auto& [index, function] : functions) {
    report.folded_loads += static_cast<int>(function.reliance.folded_loads.size());
    report.decided_branches += static_cast<int>(function.reliance.decided_branches.size());
  }
  report.assumptions = assumptions_of(plan, used);
  return report;
}

}  // namespace bpftrim
