#pragma once

#include "scorecard.h"
#include "sets.h"

namespace bpftrim {

/// Loads the originals and the results of all sets on each stock kernel and on the host.
void report_verified(const std::vector<ObjectSet>& sets, Trials& trials, Scorecard& card);

}  // namespace bpftrim
