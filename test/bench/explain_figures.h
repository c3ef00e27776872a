#pragma once

#include "scorecard.h"
#include "sets.h"

namespace bpftrim {

/// The lines of `explain`, summed, against each kernel's own count.
void report_explained_work(const std::vector<ObjectSet>& sets, Scorecard& card);

/// How long an emulated guest takes for the verdict on a program past the limit, and for its costliest loop.
void report_past_the_limit(Scorecard& card);

}  // namespace bpftrim
