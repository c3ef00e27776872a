#pragma once

#include "scorecard.h"
#include "sets.h"

namespace bpftrim {

/// A line for each program, and the mean of their cuts.
void report_k2_set(const std::vector<K2Program>& programs, RuleBook rules, Trials& trials, Scorecard& card);
void report_balancer(const K2Program& balancer, Trials& trials, Scorecard& card);
/// The cut in the slots of all objects together. `target` is in percent.
void report_total_cut(const ObjectSet& set, double target, Trials& trials, Scorecard& card);
/// Whether a large object is done on time, within its memory, and with every function visited.
void report_large_object(const ObjectSet& set, Trials& trials, Scorecard& card);

}  // namespace bpftrim
