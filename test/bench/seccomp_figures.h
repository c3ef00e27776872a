#pragma once

#include "scorecard.h"

namespace bpftrim {

/// Prints what fusing saves on a service's 19 filters and on 160 small ones, and how long the command takes for those.
/// Times are from child processes on the host kernel, in rounds that each hold every contestant.
void report_seccomp(Scorecard& card);

}  // namespace bpftrim
