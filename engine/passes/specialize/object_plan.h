#pragma once

#include "passes/specialize/planner.h"
#include "passes/specialize/sampling.h"
#include "proof/specialize/checker.h"
#include "support/deadline.h"

namespace bpftrim {

/// Proposes the fragments of one specialization.
struct ObjectPlan {
  struct Site {
    const AccessSite* access = nullptr;
    const SnapshotModel* model = nullptr;
    SpecializationReport::Site report;
  };

  /// Throws DeadlinePassed between two sites. The work on one is bounded by `kMostHashedKeys`.
  explicit ObjectPlan(const SpecializationGoal& goal, Deadline deadline = {});

  /// With a plan for each function that may change, and no code yet.
  SpecializationProposal proposal;
  std::vector<Site> sites;
  std::vector<Sampler> samplers;

 private:
  /// Returns whether the site gets a probe.
  bool plan_site(const SpecializationGoal& goal, Site& site);
  void plan_sampler(const SpecializationGoal& goal, const Site& site, const KeyShape& shape, LookupPlan& lookup);
};

/// See `Specializer::sites_to_sample`.
std::set<SiteId> sites_that_depend_on_traffic(const SpecializationGoal& goal);

/// How finely paths are kept apart. Each copies less code than the one before.
enum class Splitting : std::uint8_t { ByValues, ByEntries, ByGuard, Never };

/// Proposes an unfolding. Nothing if it would have more than `most_slots`. That the guard holds is remembered only on
/// the way to the lookups in `guarded`.
std::optional<Unfolding> unfold(const FunctionPlan& plan, PrivateData& data, Splitting splitting,
                                const std::set<Position>& guarded, int most_slots);

/// Adds the code of the functions that change. Stops at one whose jumps would be too far, and returns its index.
std::optional<std::size_t> add_residual_functions(const SpecializationGoal& goal, SpecializationProposal& proposal);

SpecializationReport result_report(const ObjectPlan& plan, const ProvedSpecialization& proved);

}  // namespace bpftrim
