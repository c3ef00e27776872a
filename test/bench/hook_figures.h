#pragma once

#include "scorecard.h"

namespace bpftrim {

/// Twenty programs on one hook against the fused one, wherever that can be timed at native speed.
void report_hooks(Scorecard& card);

}  // namespace bpftrim
