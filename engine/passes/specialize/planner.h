#pragma once

#include "passes/specialize/key_shape.h"
#include "passes/specialize/report.h"

namespace bpftrim {

/// A lookup that may get a probe.
struct ProbeSite {
  const SnapshotModel& premise;
  KeyShape shape;
  /// May be empty.
  const KeyCounts& traffic;
  int isa = 1;
};

/// Chooses the cheapest structure, and fills in the report's passes, reason and estimates. Nothing if none pays.
std::optional<Probe> plan_probe(const ProbeSite& site, PrivateData& data, SpecializationReport::Site& report);

/// Whether samples of its keys can change the plan.
bool depends_on_traffic(const ProbeSite& site);

}  // namespace bpftrim
