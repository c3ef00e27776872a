#pragma once

#include "cli/specialization_job.h"

namespace bpftrim {

/// The report of `optimize` on the specialized objects, one for each job, with what specializing did.
std::string to_json(const std::vector<SpecializationJob>& jobs, const OptimizeReport& optimized);
std::string to_table(const std::vector<SpecializationJob>& jobs, const OptimizeReport& optimized);

/// What the programs do with each map.
std::string sites_json(const std::string& input, const Specializer& specializer);
std::string sites_table(const Specializer& specializer);

// What the table and the JSON both say.

/// What became of the dump of a map. Null if there was none.
const SpecializationReport::Map* outcome_of(const SpecializationJob& job, const MapUse& use);
/// The maps whose updates a control plane must announce. Without any, there is nothing to arm.
std::vector<std::string> guarded_maps(const SpecializationReport& report);

}  // namespace bpftrim
