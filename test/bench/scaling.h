#pragma once

#include "scorecard.h"

namespace bpftrim {

/// What ten times the code costs in everything but the search: as ten times the functions, and as one longer function.
void report_scaling(Scorecard& card);
/// The memory and the gain of a search on one very long basic block.
void report_long_block(Scorecard& card);

}  // namespace bpftrim
