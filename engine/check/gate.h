#pragma once

#include "check/finding.h"
#include "config/config.h"

namespace bpftrim {

/// Judges the loads against the expected failures and the base, and the figures against the budgets, whose judgements
/// it adds to the programs. `base_is_waived` says that the user knows that there is no base.
Findings judge(Measurement& measurement, const Config& config, bool base_is_waived);

}  // namespace bpftrim
