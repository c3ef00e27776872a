#include <fmt/core.h>

#include <algorithm>

#include "driver/fuse/fusion_job.h"
#include "driver/selection.h"

namespace bpftrim {
namespace {

/// An exclusion protects code that the application patches, and must not lapse when that code moves to another program.
void refuse_excluded_members(const std::vector<std::string>& patterns, const FusedObject& fused) {
  const auto excluded_in = [&](const Object& object) {
    std::set<std::string> names;
    for (const std::size_t index : excluded_functions(Input::of({}, "", object), patterns))
      names.insert(object.functions()[index].name);
    return names;
  };
  const std::set<std::string> before = excluded_in(fused.unfused);
  const std::set<std::string> after = excluded_in(fused.object);
  for (const FusionReport::Run& run : fused.report.runs) {
    const auto member = std::ranges::find_first_of(run.members, before);
    if (member == run.members.end() || after.contains(run.name)) continue;
    throw InputError(
        fmt::format("{} is excluded, but its code would be optimized in {}; exclude that too", *member, run.name));
  }
}

/// Whether the application may patch a member's code, or load it as a program with another context.
bool has_opaque_member(const SearchRequest& search, const FusedObject& fused) {
  const Input input = Input::of({}, "", fused.unfused);
  return std::ranges::any_of(search.opaque_functions(input), [&](std::size_t index) {
    return std::ranges::any_of(fused.report.runs, [&](const FusionReport::Run& run) {
      return std::ranges::count(run.members, input.function(index).name) > 0;
    });
  });
}

}  // namespace

void FusionJob::fit(const SearchRequest& search, const RunObstacle& obstacle) {
  Fusion& fusion = record.programs.value();
  const RunObstacle any = [&](const FusedObject& object, const FusionReport::Run& run) {
    return obstacle ? obstacle(object, run) : std::nullopt;
  };
  // Fitting again would only give the object that the job has.
  if (fused && fusion == fused_as && fusion.cuts.empty() && fusion.plain_runs.empty() &&
      std::ranges::none_of(fused->report.runs, [&](const auto& run) { return any(*fused, run).has_value(); }))
    return;
  FittedFusion fitted = fit_fusion(objects, fusion, any, search.deadline());
  refuse_excluded_members(search.exclusions(), fitted.fused);
  fusion = fused_as = std::move(fitted.fusion);
  // The first fusion, before any split, has every member, so the one that is kept knows of them all.
  fusion.keeps_checks |= has_opaque_member(search, fitted.fused);
  fused = std::move(fitted.fused);
}

void FusionJob::fit_to_kernels(const SearchRequest& search, KernelVersion oldest, const Kernels& kernels,
                               const std::vector<NamedSetup>& setups, const RunObstacle& obstacle) {
  Fusion& fusion = record.programs.value();
  if (fusion.assumes_empty_slots)
    fusion.keeps_empty_calls = !fusion.counts_empty_slots && disagree_on_empty_calls(oldest, kernels);
  if (fused && fusion.kind == FusionKind::Chain) require_loads_after_linking(objects, *fused, kernels, setups);
  const RunObstacle refusal = load_obstacles(oldest, kernels, setups);
  fit(search, [&](const FusedObject& object, const FusionReport::Run& run) {
    const std::optional<std::string> own = obstacle ? obstacle(object, run) : std::nullopt;
    return own ? own : refusal(object, run);
  });
}

}  // namespace bpftrim
