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
          traffic == goal.specialization.traffic.end() ? no_traffic : traffic->second, isa_for(goal, site.function),
          !survey.is_first_edition};
}

}  // namespace

int isa_for(const SpecializationGoal& goal, std::size_t function) {
  return goal.survey.is_first_edition ? std::ranges::max(goal.survey.isa) : goal.survey.isa[function];
}

ObjectPlan::ObjectPlan(const SpecializationGoal& goal, Deadline deadline) : proposal{goal.empty_data()} {
  for (std::size_t index = 0; index < goal.survey.typed.size(); ++index) {
    if (goal.may_change(index))
      proposal.plans[index] = {&goal.survey, index, &goal.constants, guard_test(goal.version)};
  }
  for (const SnapshotModel& model : goal.models) plan_model(goal, model, deadline);
  plan_selectors(goal, proposal);
}

void ObjectPlan::plan_model(const SpecializationGoal& goal, const SnapshotModel& model, Deadline deadline) {
  if (takes_entry_guards(goal, model)) proposal.data.entry_guards[&model].counters = goal.counters_of(model);
  bool is_probed = false;
  for (const AccessSite& access : model.use->sites) {
    if (access.access != MapAccess::Lookup) continue;
    deadline.check();
    sites.push_back({&access, &model, {access.id, model.name(), source_of(goal.survey.object, access)}});
    is_probed |= plan_site(goal, sites.back());
  }
  if (is_probed && model.is_written) return plan_writes(goal, model, proposal);
  proposal.data.entry_guards.erase(&model);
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
  const LookupPlan empty{.model = &model, .arguments = std::get<LookupArguments>(arguments)};
  LookupPlan& lookup = proposal.plans.at(access.function).lookups.emplace(access.at, empty)->second;
  const ProbeSite place = probe_site(goal, access, model, lookup.arguments);
  if (goal.specialization.sampled.contains(access.id)) plan_sampler(goal, site, place.shape, lookup);
  if (goal.specialization.plain_sites.contains(access.id)) return leave_alone("it did not load, or did not pay");
  lookup.answers_known_keys = true;
  if (goal.needs_fallback_test(access, model)) lookup.fallback_test = fallback_test(goal.site_guard_of(model));
  lookup.assumes_uniform = lookup.fallback_test.empty() && std::ranges::count(model.uniform.mask, 0xff) > 0;
  if (index_may_change(model, lookup.arguments)) return leave_alone("its index may change while it is compared");
  if (proposal.data.guards_of(model) != nullptr && !can_use_entry_guards(model, access, lookup.arguments))
    return leave_alone("the guard of an entry needs a key on its own stack, and room there");
  const bool spreads = model.is_written && model.use->outer_key_size != 0;
  const KeyCounts traffic = spreads ? spread_over_inner_maps(model, place.traffic) : place.traffic;
  KeyShape shape = place.shape;
  if (model.is_written_in_place) {
    lookup.read_only_keys = find_read_only_keys(goal, model, access, lookup.arguments, traffic);
    const auto both = lookup.read_only_keys ? shape.constant.within(*lookup.read_only_keys) : std::nullopt;
    if (!both && traffic.empty())
      return leave_alone("its result may be written, and no sample shows keys for which it is not");
    if (!both) return leave_alone("its result may be written, or be read after an update");
    shape.constant = *both;
  }
  lookup.probe = plan_probe({model, shape, traffic, place.isa, place.caches_arrays}, proposal.data, site.report);
  if (lookup.probe && model.is_written) lookup.site_guard = site_guard_test(goal.site_guard_of(model));
  return lookup.probe.has_value();
}

void ObjectPlan::plan_sampler(const SpecializationGoal& goal, const Site& site, const KeyShape& shape,
                              LookupPlan& lookup) {
  if (!lookup.arguments.key_in_frame && !lookup.arguments.spare_slot) return;
  SampleArray& samples = proposal.samples;
  const std::uint32_t key_size = site.model->shape().key_size;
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
      if (site.access != MapAccess::Lookup) continue;
      const auto found = goal.arguments_at(site, *model.use);
      const auto* arguments = std::get_if<LookupArguments>(&found);
      if (arguments != nullptr && depends_on_traffic(probe_site(goal, site, model, *arguments))) sites.insert(site.id);
    }
  }
  return sites;
}

}  // namespace bpftrim
