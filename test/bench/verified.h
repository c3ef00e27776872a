#pragma once

#include "scorecard.h"
#include "sets.h"

namespace bpftrim {

/// Loads the originals and the results of all sets on each stock kernel and on the host.
void report_verified(const std::vector<ObjectSet>& sets, Trials& trials, Scorecard& card);

/// Optimizes under `--goal verifier` for one kernel. `target` is the cut in its verified instructions, in percent.
void report_verifier_goal(const std::string& title, Order order, const std::string& kernel, int target, Trials& trials,
                          Scorecard& card);

}  // namespace bpftrim
