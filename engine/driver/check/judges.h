#pragma once

#include "driver/check/finding.h"
#include "formats/config/config.h"

namespace bpftrim {

/// Judges what the kernels said of each program, against the expected failures and the base.
Findings judge_loads(const Measurement& measurement, const Config& config);

/// Adds the budget's judgements to the programs that it covers, or lists it there as unjudged. Returns what is over it,
/// and what it cannot judge. With `base_is_waived`, a growth budget without a base only warns.
Findings apply_budget(const Budget& budget, Measurement& measurement, bool base_is_waived);

}  // namespace bpftrim
