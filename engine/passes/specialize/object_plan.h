#pragma once

#include <deque>

#include "passes/specialize/planner.h"
#include "passes/specialize/sampling.h"
#include "proof/specialize/fragment_checker.h"
#include "proof/specialize/rules.h"

namespace bpftrim {

/// The fragments of one specialization, proposed and proved, by function. It points into its arguments.
struct ObjectPlan {
  struct Site {
    const AccessSite* access = nullptr;
    const SnapshotModel* premise = nullptr;
    SpecializationReport::Site report;
  };

  ObjectPlan(const ObjectSurvey& object_survey, const Specialization& given, Solver& solver);
  ObjectPlan(const ObjectPlan&) = delete;
  ObjectPlan& operator=(const ObjectPlan&) = delete;
  ~ObjectPlan() = default;

  /// Where the site guard of a premise lies in the state.
  [[nodiscard]] std::uint32_t site_guard_of(const SnapshotModel& premise) const;

  const ObjectSurvey& survey;
  const Specialization& specialization;
  /// Of the snapshots that have no obstacle.
  std::deque<SnapshotModel> premises;
  GivenBytes constants;
  std::uint32_t version = 0;
  PrivateData data;

  /// For each function that may change.
  std::map<std::size_t, FunctionPlan> functions;
  std::vector<Site> sites;
  std::vector<Sampler> samplers;
  /// The keys of a written map that some probe has a copy for.
  std::map<const SnapshotModel*, std::set<Bytes>> copied_keys;

 private:
  void plan_site(Site& site, FragmentChecker& checker);
  void plan_sampler(const Site& site, const KeyShape& shape, LookupPlan& lookup, FragmentChecker& checker);
  void plan_clearings(const SnapshotModel& premise, FragmentChecker& checker);
};

/// Why a snapshot is of no use to this specialization.
std::optional<std::string> snapshot_obstacle(const ObjectSurvey& survey, const Specialization& specialization,
                                             const Snapshot& snapshot);

/// See `Specializer::sites_to_sample`.
std::set<SiteId> sites_that_depend_on_traffic(const ObjectSurvey& survey, const Specialization& specialization);

}  // namespace bpftrim
