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
  void plan_model(const SpecializationGoal& goal, const SnapshotModel& model, Deadline deadline);
  void plan_sampler(const SpecializationGoal& goal, const Site& site, const KeyShape& shape, LookupPlan& lookup);
};

/// Whether a written map is to have a guard for each copied entry, and not only its site guard.
bool takes_entry_guards(const SpecializationGoal& goal, const SnapshotModel& model);

/// As many keys as one of `samples` shows to be only read through at this lookup. Nothing if none does.
std::optional<KeyClass> find_read_only_keys(const SpecializationGoal& goal, const SnapshotModel& model,
                                            const AccessSite& lookup, const LookupArguments& arguments,
                                            const KeyCounts& samples);

/// Samples of inner maps, for each of them that has the sampled entry.
KeyCounts spread_over_inner_maps(const SnapshotModel& model, const KeyCounts& samples);

/// Places the entry guards of a written map whose lookups have their probes, and plans what its writes clear.
void plan_writes(const SpecializationGoal& goal, const SnapshotModel& model, SpecializationProposal& proposal);

/// Lets the selector reach the planned calls that several maps reach, as far as it can.
void plan_selectors(const SpecializationGoal& goal, SpecializationProposal& proposal);

/// The ISA level that new code may have in a function.
int isa_for(const SpecializationGoal& goal, std::size_t function);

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
