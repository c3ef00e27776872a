#include "passes/specialize/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "passes/specialize/object_plan.h"

namespace bpftrim {
namespace {

using Cover = SpecializationReport::Cover;

SpecializationReport::Site describe(const ObjectPlan::Site& site, const ProvedSpecialization& proved) {
  const auto& functions = proved.functions();
  SpecializationReport::Site report = site.report;
  const auto function = functions.find(site.access->function);
  const Reliance none;
  const Reliance& reliance = function == functions.end() ? none : function->second.reliance;
  const Reliance::Lookup at{site.access->at, site.model};
  if (!reliance.probed.contains(at) && !report.passes.empty()) {
    const bool is_untold = !report.id.map.empty() && !reliance.selected.contains(at.first);
    report = {.id = report.id,
              .map = report.map,
              .source = report.source,
              .reason = is_untold ? "it may be in another map as well, and nothing can tell which" : "it is dead code"};
    report.nanoseconds_before = report.nanoseconds_after = site.report.nanoseconds_before;
  }
  if (reliance.known_keys.contains(at)) {
    if (report.passes.empty()) std::tie(report.keys, report.answered, report.nanoseconds_after) = std::tuple(1, 1, 0);
    report.passes.insert(report.passes.begin(), site.model->entries.empty() ? SitePass::Empty : SitePass::KnownKey);
  }
  if (reliance.uniform.contains(site.model) && (reliance.assumed_uniform.contains(at) || reliance.probed.contains(at)))
    report.passes.push_back(SitePass::Uniform);
  report.passes.erase(std::unique(report.passes.begin(), report.passes.end()), report.passes.end());
  if (!report.passes.empty()) report.reason.clear();
  return report;
}

Cover cover_of(const SnapshotModel& model, const PrivateData& data) {
  if (model.is_frozen) return Cover::Frozen;
  if (data.guards_of(model) != nullptr) return Cover::EntryGuards;
  return model.is_written ? Cover::SiteGuard : Cover::Guard;
}

void describe_map(const ProvedSpecialization& proved, const Snapshot& snapshot, SpecializationReport& report) {
  const SpecializationGoal& goal = proved.goal();
  SpecializationReport::Map& map =
      report.maps.emplace_back(SpecializationReport::Map{snapshot.map, snapshot.entries.size()});
  const MapUse& use = *goal.survey.use_of(snapshot.map);
  const auto obstacle = snapshot_obstacle(goal.survey, use, snapshot, goal.specialization.excluded);
  if (!obstacle) {
    const SnapshotModel& model = *std::ranges::find(goal.models, snapshot.map, &SnapshotModel::name);
    if (proved.relied_on().contains(&model)) map.cover = cover_of(model, proved.data());
    if (map.cover == Cover::Unused) map.reason = "none of its lookups gains";
    return;
  }
  map.reason = *obstacle;
  for (const AccessSite& site : use.sites) {
    if (site.access == MapAccess::Lookup)
      report.sites.push_back({site.id, snapshot.map, source_of(goal.survey.object, site), {}, *obstacle});
  }
}

/// The maps that the object writes, and that the application could make one with this one by way of a map of maps.
std::vector<std::string> possible_aliases(const ObjectSurvey& survey, const MapUse& use) {
  const auto sizes = [](const MapUse& map) {
    const MapShape& shape = map.definition.shape;
    return std::tuple(shape.type, shape.key_size - map.outer_key_size, shape.value_size);
  };
  std::vector<std::string> names;
  for (const MapUse& other : survey.uses) {
    if (&other != &use && use.outer_key_size + other.outer_key_size != 0 && !other.is_read_only() &&
        sizes(other) == sizes(use))
      names.push_back(other.definition.name);
  }
  return names;
}

std::vector<std::string> assumptions_of(const SpecializationGoal& goal, const std::set<const SnapshotModel*>& used) {
  std::vector<std::string> frozen, guarded, vouched, slack, constants;
  for (const SnapshotModel& model : goal.models) {
    if (!used.contains(&model)) continue;
    (model.is_frozen ? frozen : guarded).push_back(model.name());
    if (!model.is_frozen && model.use->unseen_writer) vouched.push_back(model.name());
    if (model.is_written && model.needs_marks && model.slack != 0)
      slack.push_back(fmt::format("{} ({})", model.name(), model.slack));
  }
  for (const auto& [name, value] : goal.specialization.constants) constants.push_back(name);

  std::vector<std::string> sentences;
  const auto add = [&](const std::vector<std::string>& names, std::string_view claim) {
    if (!names.empty()) sentences.push_back(fmt::format("{}: {}", claim, fmt::join(names, ", ")));
  };
  add(frozen, "These maps hold their dumps before the first run, and never change");
  add(guarded,
      "The guard is armed only while these maps hold their dumps, and is cleared before any other program or process "
      "writes them");
  std::vector<std::string> all = frozen;
  all.insert(all.end(), guarded.begin(), guarded.end());
  add(all, "These maps keep their declared sizes");
  add(vouched, "The user vouches that nothing writes these maps unannounced");
  for (const SnapshotModel& model : goal.models) {
    if (used.contains(&model))
      add(possible_aliases(goal.survey, *model.use),
          fmt::format("No map is both {} and one of these, which the programs write", model.name()));
  }
  add(slack, "In these LRU maps, an entry that a lookup has found outlasts so many insertions");
  add(constants, "The application leaves these constants as given");
  return sentences;
}

}  // namespace

std::string_view to_text(SitePass pass) {
  constexpr std::array kNames{"empty", "known-key", "compares", "hashed", "hot-keys", "branch", "uniform"};
  return kNames.at(static_cast<std::size_t>(pass));
}

std::string_view to_text(SpecializationReport::Cover cover) {
  constexpr std::array kNames{"unused", "frozen", "guard", "site-guard", "entry-guards"};
  return kNames.at(static_cast<std::size_t>(cover));
}

SpecializationReport result_report(const ObjectPlan& plan, const ProvedSpecialization& proved) {
  const SpecializationGoal& goal = proved.goal();
  SpecializationReport report;
  for (const ObjectPlan::Site& site : plan.sites) report.sites.push_back(describe(site, proved));
  const std::set<const SnapshotModel*>& used = proved.relied_on();
  for (const Snapshot& snapshot : goal.specialization.snapshots) describe_map(proved, snapshot, report);
  std::ranges::stable_sort(report.sites, {}, &SpecializationReport::Site::id);
  for (const auto& [index, function] : proved.functions()) {
    report.folded_loads += static_cast<int>(function.reliance.folded_loads.size());
    report.decided_branches += static_cast<int>(function.reliance.decided_branches.size());
  }
  report.assumptions = assumptions_of(goal, used);
  return report;
}

}  // namespace bpftrim
