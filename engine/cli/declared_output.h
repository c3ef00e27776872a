#pragma once

#include "cli/fusion_job.h"

namespace bpftrim {

/// What `fuse` did for all declared fusions. `optimized` is of the fused objects.
std::string to_json(const std::vector<FusionJob>& jobs, const OptimizeReport& optimized);
std::string to_table(const std::vector<FusionJob>& jobs, const OptimizeReport& optimized);

}  // namespace bpftrim
