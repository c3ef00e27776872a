#pragma once

#include "driver/report.h"
#include "passes/fuse/fuse.h"

namespace bpftrim {

/// The report of `optimize` on the fused object, with what fusing did.
std::string to_json(const Fusion& fusion, const FusionReport& fused, const OptimizeReport& optimized);
std::string to_table(const FusionReport& fused);

}  // namespace bpftrim
