#pragma once

#include "passes/specialize/fragments.h"
#include "passes/specialize/report.h"
#include "proof/specialize/snapshot_model.h"

namespace bpftrim {

/// A lookup that may get a probe.
struct ProbeSite {
  const SnapshotModel& model;
  KeyShape shape;
  /// May be empty.
  const KeyCounts& traffic;
  int isa = 1;
  /// Whether hot elements of an array may get a fast path.
  bool caches_arrays = true;
};

/// The time of a lookup in a map with so many entries, in picoseconds.
std::int64_t lookup_cost(const MapUse& use, std::size_t entries);

/// Chooses the cheapest structure, and fills in the report's passes, reason and estimates. Nothing if none pays.
std::optional<Probe> plan_probe(const ProbeSite& site, PrivateData& data, SpecializationReport::Site& report);

/// Whether samples of its keys can change the plan.
bool depends_on_traffic(const ProbeSite& site);

/// The same lookups in fewer groups, each under the mask of its longest prefixes: a shorter prefix is repeated for each
/// value of the bits that it lacks. Nothing if more than `most_groups` are needed to stay within `most_entries`.
std::optional<std::vector<Lookups::Group>> expand_prefixes(const std::vector<Lookups::Group>& groups,
                                                           std::size_t most_groups, std::size_t most_entries);

}  // namespace bpftrim
