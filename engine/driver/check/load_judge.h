#pragma once

#include "driver/check/finding.h"
#include "formats/config/config.h"

namespace bpftrim {

/// Judges what the kernels said of each program, against the expected failures and the base.
Findings judge_loads(const Measurement& measurement, const Config& config);

}  // namespace bpftrim
