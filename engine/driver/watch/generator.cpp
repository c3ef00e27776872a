#include "driver/watch/generator.h"

#include <algorithm>

#include "driver/optimize/optimize.h"
#include "driver/specialize/inputs.h"
#include "formats/cost_file.h"
#include "kernel/acceptance.h"

namespace bpftrim {
namespace {

/// Constants alone gain next to nothing, since the verifier knows them too.
bool is_of_use(const SpecializedObject& result) {
  return !result.samplers.empty() ||
         std::ranges::any_of(result.report.sites, [](const auto& site) { return !site.passes.empty(); });
}

/// The original is running, and `load_beside` gives the result its type and its maps.
std::optional<std::string> objection_to_load(const LoadedBeside& loaded) {
  return objection_to({.loaded = loaded.program.has_value(), .reason = loaded.refusal}, {.loaded = true},
                      VerifierWork::MayGrow);
}

}  // namespace

Object Generator::optimized(const Object& object, const std::set<std::string>& excluded) const {
  if (optimizer_seconds == 0) return object;
  OptimizeOptions options;
  options.time = std::chrono::duration<double>(optimizer_seconds);
  options.costs = default_cost_profile();
  options.settings.goal = Goal::Latency;
  options.settings.resizable_maps = resized_maps;
  const std::vector inputs{Input::of(program, program, object)};
  // To exclude a program is to exclude its callees, which this one may share.
  if (inputs.front().groups.size() == inputs.front().programs().size()) {
    for (const std::size_t other : inputs.front().programs()) {
      const std::string& name = inputs.front().function(other).name;
      if (excluded.contains(name)) options.exclude.push_back(name);
    }
  }
  OptimizeResult result = optimize(inputs, options, {}, {}, [](const ProgressNote&) { return false; });
  return Object::parse(std::move(result.objects.front()), program);
}

std::optional<Generation> Generator::make(const Specialization& specialization, SpecializedObject result,
                                          WatchPolicy& policy) const {
  if (!is_of_use(result)) return std::nullopt;
  LoadedBeside loaded = load(optimized(result.object, specialization.excluded));
  const std::optional<std::string> objection = objection_to_load(loaded);
  if (!objection) return Generation(std::move(result), std::move(loaded));

  const std::string refusal = "the kernel refuses its code: " + *objection;
  FittedSpecialization fitted = fit_specialization(
      specializer, specialization, [&](const Object& object) { return objection_to_load(load(object)); });
  for (const SiteId& site : fitted.specialization.plain_sites) {
    if (!specialization.plain_sites.contains(site)) policy.rest_site(site, refusal);
  }
  if (!is_of_use(fitted.result)) return std::nullopt;
  loaded = load(fitted.result.object);
  if (objection_to_load(loaded)) return std::nullopt;
  return Generation(std::move(fitted.result), std::move(loaded));
}

}  // namespace bpftrim
