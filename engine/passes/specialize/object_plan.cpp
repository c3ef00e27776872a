#include "passes/specialize/object_plan.h"

#include <algorithm>
#include <variant>

#include "include/bpftrim/manifest.h"
#include "passes/specialize/guards.h"
#include "passes/specialize/manifest.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

/// A load reaches no further from its base.
constexpr std::uint32_t kLastOffset = 0x7ff8;

std::deque<SnapshotModel> premises_of(const ObjectSurvey& survey, const Specialization& specialization) {
  std::deque<SnapshotModel> premises;
  for (const Snapshot& snapshot : specialization.snapshots) {
    if (!snapshot_obstacle(survey, specialization, snapshot))
      premises.emplace_back(*survey.use_of(snapshot.map), snapshot);
  }
  return premises;
}

/// Another snapshot gets another version, so that a control plane which writes the old one arms nothing.
std::uint32_t version_of(const std::deque<SnapshotModel>& premises) {
  std::uint64_t hash = 0;
  for (const SnapshotModel& premise : premises) {
    Manifest::Map sum;
    add_up(sum, premise.entries);
    hash = mix(hash, sum.checksum);
  }
  return hash >> 33 | 1;
}

/// The state has a site guard for each premise, then a gate for each sampler, and then the marks.
std::uint32_t gate_offset(std::size_t premise_count, std::size_t sampler) {
  return (premise_count * sizeof(bpftrim_site_guard) + 7) / 8 * 8 + sampler * sizeof(std::uint32_t);
}

/// The lookup's arguments, or why its code cannot change.
std::variant<LookupArguments, std::string> arguments_at(const ObjectSurvey& survey,
                                                        const Specialization& specialization, const AccessSite& site,
                                                        const MapUse& use) {
  if (specialization.excluded.contains(site.id.function)) return "its function is excluded";
  if (!survey.is_plain_lookup(site, use)) return "it may be in another map as well";
  const auto arguments = lookup_arguments(*survey.typed[site.function], site.at);
  if (!arguments) return "its key lies at no fixed place on the stack";
  if (may_hold_pointer(*survey.typed[site.function], site.at, *arguments)) return "its key may hold a pointer";
  return *arguments;
}

ProbeSite probe_site(const ObjectSurvey& survey, const Specialization& specialization, const AccessSite& site,
                     const SnapshotModel& premise, const LookupArguments& arguments) {
  static const KeyCounts no_traffic;
  const auto traffic = specialization.traffic.find(site.id);
  return {premise, key_shape(*survey.typed[site.function], site.at, arguments, premise.is_lpm()),
          traffic == specialization.traffic.end() ? no_traffic : traffic->second,
          specialization.uses_isa_of_object ? std::ranges::max(survey.isa) : survey.isa[site.function]};
}

}  // namespace

std::optional<std::string> snapshot_obstacle(const ObjectSurvey& survey, const Specialization& specialization,
                                             const Snapshot& snapshot) {
  const MapUse& use = *survey.use_of(snapshot.map);
  if (auto obstacle = snapshot_obstacle(survey, use, snapshot)) return obstacle;
  for (const AccessSite& site : use.sites) {
    if (site.access == MapAccess::Update && specialization.excluded.contains(site.id.function))
      return "it is updated " + place_of(survey.object, site) + ", which must not change";
  }
  return std::nullopt;
}

ObjectPlan::ObjectPlan(const ObjectSurvey& object_survey, const Specialization& given, Solver& solver)
    : survey(object_survey),
      specialization(given),
      premises(premises_of(survey, given)),
      constants(given_bytes(survey.object, given.constants)),
      version(given.version != 0 ? given.version : version_of(premises)),
      data(manifest_size(premises.size()), gate_offset(premises.size(), given.sampled.size())) {
  if (data.marks_offset() > kLastOffset) throw InputError("there are too many maps and samplers for one object");
  FragmentChecker checker(solver, data);
  const Code guard = guard_test(version);
  checker.check_guard(guard, version);
  for (std::size_t index = 0; index < survey.typed.size(); ++index) {
    if (survey.typed[index] && !given.excluded.contains(survey.object.function(index).name))
      functions[index] = {&*survey.typed[index], &survey.linkage.functions[index], &constants, guard};
  }
  for (const SnapshotModel& premise : premises) {
    for (const AccessSite& access : premise.use->sites) {
      if (access.access != MapAccess::Lookup) continue;
      plan_site(
          sites.emplace_back(Site{&access, &premise, {access.id, premise.name(), source_of(survey.object, access)}}),
          checker);
    }
    if (copied_keys.contains(&premise)) plan_clearings(premise, checker);
  }
}

std::uint32_t ObjectPlan::site_guard_of(const SnapshotModel& premise) const {
  const auto found = std::ranges::find(premises, premise.use, &SnapshotModel::use);
  return (found - premises.begin()) * sizeof(bpftrim_site_guard);
}

void ObjectPlan::plan_site(Site& site, FragmentChecker& checker) {
  const SnapshotModel& premise = *site.premise;
  const auto arguments = arguments_at(survey, specialization, *site.access, *premise.use);
  if (const auto* obstacle = std::get_if<std::string>(&arguments)) {
    site.report.reason = *obstacle;
    return;
  }
  LookupPlan& lookup = functions.at(site.access->function).lookups[site.access->at];
  lookup = {.premise = &premise, .arguments = std::get<LookupArguments>(arguments)};
  const ProbeSite place = probe_site(survey, specialization, *site.access, premise, lookup.arguments);
  if (specialization.sampled.contains(site.access->id)) plan_sampler(site, place.shape, lookup, checker);
  if (specialization.plain_sites.contains(site.access->id)) {
    site.report.reason = "it did not load, or did not pay";
    return;
  }
  lookup.answers_known_keys = true;
  lookup.assumes_uniform = std::ranges::count(premise.uniform.mask, 0xff) > 0;
  // A verifier drops a global function that it sees no run call. So it must still see the real lookup of a frozen map.
  if (premise.is_frozen && survey.calls.may_decide_anchor(site.access->function, site.access->at)) {
    lookup.assumes_uniform = false;
    lookup.fallback_test = fallback_test(site_guard_of(premise));
    checker.check_fallback_test(lookup.fallback_test);
  }
  // A probe reads the key more than once. So does a hash table, but an array has an element for each index that it
  // reads.
  if (premise.is_array() && !lookup.arguments.key_in_frame) {
    site.report.reason = "its index may change while it is compared";
    return;
  }
  lookup.probe = plan_probe(place, data, site.report);
  if (!lookup.probe) return;
  std::set<Bytes> keys = checker.check_probe(*lookup.probe, premise);
  if (!premise.is_written) return;
  copied_keys[&premise].merge(keys);
  lookup.site_guard = site_guard_test(site_guard_of(premise));
  checker.check_site_guard(lookup.site_guard, site_guard_of(premise));
}

void ObjectPlan::plan_sampler(const Site& site, const KeyShape& shape, LookupPlan& lookup, FragmentChecker& checker) {
  if (!lookup.arguments.key_in_frame && !lookup.arguments.spare_slot) return;
  const std::uint32_t ring_size = specialization.ring_size;
  samplers.push_back({site.access->id, site.premise->name(), lookup.arguments.key_size,
                      gate_offset(premises.size(), samplers.size()),
                      static_cast<std::uint32_t>(samplers.size()) * (ring_size + 1), ring_size});
  lookup.sampler = sampler_code(samplers.back(), lookup.arguments, shape, data);
  checker.check_sampler(lookup.sampler, lookup.arguments);
}

void ObjectPlan::plan_clearings(const SnapshotModel& premise, FragmentChecker& checker) {
  const Code clearing = site_guard_clearing(site_guard_of(premise));
  checker.check_clearing(clearing, site_guard_of(premise));
  for (const AccessSite& access : premise.use->sites) {
    if (access.access == MapAccess::Update) functions.at(access.function).clearings[access.at].push_back(clearing);
  }
}

std::set<SiteId> sites_that_depend_on_traffic(const ObjectSurvey& survey, const Specialization& specialization) {
  std::set<SiteId> sites;
  for (const SnapshotModel& premise : premises_of(survey, specialization)) {
    for (const AccessSite& site : premise.use->sites) {
      if (site.access != MapAccess::Lookup) continue;
      const auto found = arguments_at(survey, specialization, site, *premise.use);
      const auto* arguments = std::get_if<LookupArguments>(&found);
      if (arguments != nullptr && depends_on_traffic(probe_site(survey, specialization, site, premise, *arguments)))
        sites.insert(site.id);
    }
  }
  return sites;
}

}  // namespace bpftrim
