#pragma once

#include "scorecard.h"
#include "sets.h"

namespace bpftrim {

/// What `--goal latency` saves on the programs of the K2 set and of examples/ that take over 20 ns on their main paths.
void report_run_times(const std::vector<K2Program>& k2_programs, Scorecard& card);

}  // namespace bpftrim
