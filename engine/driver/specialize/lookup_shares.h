#pragma once

#include "passes/specialize/specializer.h"
#include "workload/runs.h"

// What a user needs to see which lookups are worth another dump, a promise or a change of the source.

namespace bpftrim {

/// Adds the lookups in the maps that have no dump, each with why it stays.
void add_other_lookups(const Specializer& specializer, SpecializationReport& report);

/// Counts how often each lookup runs when the workload goes through each of `entries`, which are programs of the
/// specializer's object, and estimates its share of their time. Those that the kernel cannot count are passed over.
void add_time_shares(const Specializer& specializer, const std::vector<Contestant>& entries, const Workload& workload,
                     Kernel& kernel, SpecializationReport& report);

}  // namespace bpftrim
