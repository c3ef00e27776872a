#pragma once

#include "driver/check/finding.h"
#include "formats/config/config.h"

namespace bpftrim {

/// Judges the loads against the expected failures and the base, and the figures against the budgets, whose judgements
/// it adds to the programs. `base_is_waived` says that the user knows that there is no base.
Findings judge(Measurement& measurement, const Config& config, bool base_is_waived);

/// How many programs a verdict does not vouch for, even if it is a pass.
struct Gaps {
  /// A budget covers them and could not be judged.
  int unjudged = 0;
  /// They could not be put before one of the kernels.
  int unverified = 0;
  /// They are refused with other values in `.rodata`.
  int rodata = 0;
};

Gaps gaps_of(const Measurement& measurement);

}  // namespace bpftrim
