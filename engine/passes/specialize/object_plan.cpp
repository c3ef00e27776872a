#include "passes/specialize/object_plan.h"

#include <algorithm>

#include "passes/specialize/fragments.h"

namespace bpftrim {
namespace {

ProbeSite probe_site(const SpecializationGoal& goal, const AccessSite& site, const SnapshotModel& model,
                     const LookupArguments& arguments) {
  static const KeyCounts no_traffic;
  const ObjectSurvey& survey = goal.survey;
  const auto traffic = goal.specialization.traffic.find(site.id);
  return {model, key_shape(*survey.typed[site.function], site.at, arguments, model.is_lpm()),
          traffic == goal.specialization.traffic.end() ? no_traffic : traffic->second,
          goal.specialization.is_first_edition ? std::ranges::max(survey.isa) : survey.isa[site.function]};
}

}  // namespace

ObjectPlan::ObjectPlan(const SpecializationGoal& goal, Deadline deadline) : proposal{goal.empty_data()} {
  const ObjectSurvey& survey = goal.survey;
  for (std::size_t index = 0; index < survey.typed.size(); ++index) {
    if (goal.may_change(index))
      proposal.plans[index] = {&*survey.typed[index], &survey.linkage.functions[index], &goal.constants,
                               guard_test(goal.version)};
  }
  for (const SnapshotModel& model : goal.models) {
    bool is_probed = false;
    for (const AccessSite& access : model.use->sites) {
      if (access.access != MapAccess::Lookup) continue;
      deadline.check();
      sites.push_back({&access, &model, {access.id, model.name(), source_of(survey.object, access)}});
      is_probed |= plan_site(goal, sites.back());
    }
    for (const AccessSite& access : model.use->sites) {
      if (is_probed && access.access == MapAccess::Update)
        proposal.plans.at(access.function)
            .clearings[access.at]
            .push_back(site_guard_clearing(goal.site_guard_of(model)));
    }
  }
}

bool ObjectPlan::plan_site(const SpecializationGoal& goal, Site& site) {
  const SnapshotModel& model = *site.model;
  const AccessSite& access = *site.access;
  const auto leave_alone = [&](const std::string& reason) {
    site.report.reason = reason;
    return false;
  };
  const auto arguments = goal.arguments_at(access, *model.use);
  if (const auto* obstacle = std::get_if<std::string>(&arguments)) return leave_alone(*obstacle);
  LookupPlan& lookup = proposal.plans.at(access.function).lookups[access.at];
  lookup = {.model = &model, .arguments = std::get<LookupArguments>(arguments)};
  const ProbeSite place = probe_site(goal, access, model, lookup.arguments);
  if (goal.specialization.sampled.contains(access.id)) plan_sampler(goal, site, place.shape, lookup);
  if (goal.specialization.plain_sites.contains(access.id)) return leave_alone("it did not load, or did not pay");
  lookup.answers_known_keys = true;
  if (goal.needs_fallback_test(access, model)) lookup.fallback_test = fallback_test(goal.site_guard_of(model));
  lookup.assumes_uniform = lookup.fallback_test.empty() && std::ranges::count(model.uniform.mask, 0xff) > 0;
  if (index_may_change(model, lookup.arguments)) return leave_alone("its index may change while it is compared");
  lookup.probe = plan_probe(place, proposal.data, site.report);
  if (lookup.probe && model.is_written) lookup.site_guard = site_guard_test(goal.site_guard_of(model));
  return lookup.probe.has_value();
}

void ObjectPlan::plan_sampler(const SpecializationGoal& goal, const Site& site, const KeyShape& shape,
                              LookupPlan& lookup) {
  if (!lookup.arguments.key_in_frame && !lookup.arguments.spare_slot) return;
  SampleArray& samples = proposal.samples;
  const std::uint32_t key_size = lookup.arguments.key_size;
  const std::uint32_t ring_size = goal.specialization.ring_size;
  samplers.push_back(
      {site.access->id, site.model->name(), key_size, goal.sample_rate_of(samplers.size()), samples.count, ring_size});
  samples = {samples.count + 1 + ring_size, std::max(samples.size, (kSampledKeyOffset + key_size + 7) / 8 * 8)};
  lookup.sampler = sampler_code(samplers.back(), lookup.arguments, shape, proposal.data);
}

std::set<SiteId> sites_that_depend_on_traffic(const SpecializationGoal& goal) {
  std::set<SiteId> sites;
  for (const SnapshotModel& model : goal.models) {
    for (const AccessSite& site : model.use->sites) {
      const auto found = goal.arguments_at(site, *model.use);
      const auto* arguments = std::get_if<LookupArguments>(&found);
      if (arguments != nullptr && depends_on_traffic(probe_site(goal, site, model, *arguments))) sites.insert(site.id);
    }
  }
  return sites;
}

}  // namespace bpftrim
