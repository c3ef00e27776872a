#pragma once

#include "scorecard.h"
#include "trials.h"

namespace bpftrim {

/// The size of a run's rewrite file, the time of `apply`, and what is won back after an edit of the largest function.
void report_rewrite_file(const Delivery& delivery, Scorecard& card);

}  // namespace bpftrim
