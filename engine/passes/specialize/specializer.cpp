#include "passes/specialize/specializer.h"

#include <fmt/core.h>

#include "passes/specialize/object_plan.h"
#include "proof/checking.h"

namespace bpftrim {
namespace {

void validate_traffic(const ObjectSurvey& survey, const Specialization& specialization) {
  for (const MapUse& use : survey.uses) {
    for (const AccessSite& site : use.sites) {
      const auto traffic = specialization.traffic.find(site.id);
      if (traffic == specialization.traffic.end() || site.access != MapAccess::Lookup ||
          (site.id.map.empty() && !survey.is_plain(site, use)))
        continue;
      for (const auto& [key, count] : traffic->second) {
        if (key.size() != use.definition.shape.key_size)
          throw InputError(
              fmt::format("a key sampled {} does not fit map {}", place_of(survey.object, site), use.definition.name));
      }
    }
  }
}

}  // namespace

std::optional<std::string> Specializer::obstacle(const Snapshot& snapshot) const {
  const MapUse* use = survey_.use_of(snapshot.map);
  return use == nullptr ? "the object has no such map" : snapshot_obstacle(survey_, *use, snapshot);
}

void Specializer::validate(const Specialization& specialization) const {
  validate_specialization(survey_, specialization);
  validate_traffic(survey_, specialization);
}

std::set<SiteId> Specializer::sites_to_sample(const Specialization& specialization) const {
  validate_traffic(survey_, specialization);
  return sites_that_depend_on_traffic({survey_, specialization});
}

SpecializedObject Specializer::specialize(const Specialization& specialization, Deadline deadline) {
  deadline.check();
  std::optional<ObjectSurvey> first_survey;
  if (specialization.is_first_edition) first_survey.emplace(object(), specialization.resizable_maps, true);
  const SpecializationGoal goal(first_survey ? *first_survey : survey_, specialization);
  validate_traffic(goal.survey, specialization);
  ObjectPlan plan(goal, deadline);
  deadline.check();
  if (const auto too_large = add_residual_functions(goal, plan.proposal)) {
    Specialization without = specialization;
    without.excluded.insert(object().function(*too_large).name);
    return specialize(without, deadline);
  }
  try {
    const ProvedSpecialization proved = deadline.stopping([&](const std::stop_token& stop) {
      if (!stop.stop_possible()) return check_specialization(goal, plan.proposal, solver_);
      Solver stoppable(verdicts_, kReplayEffort, stop);
      return check_specialization(goal, plan.proposal, stoppable);
    });
    return {specialized_object(proved), result_report(plan, proved), plan.samplers};
  } catch (const Refused& refusal) {
    throw Refused(fmt::format("the checker refused a specialization, please report it: {}", refusal.what()));
  } catch (const TimedOut& limit) {
    throw TimedOut(fmt::format("a specialization is not proved: {}", limit.what()));
  }
}

}  // namespace bpftrim
