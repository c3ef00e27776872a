#pragma once

#include "scorecard.h"
#include "sets.h"

namespace bpftrim {

/// Repeats each run of the sets that has converged, with the rewrite file that it left.
void report_second_runs(const std::vector<ObjectSet>& sets, Trials& trials, Scorecard& card);
/// The candidates tried a second on all objects of a set, with two threads and with one.
void report_threads(const ObjectSet& set, Scorecard& card);
void report_boots();

}  // namespace bpftrim
