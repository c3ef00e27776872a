#pragma once

#include "scorecard.h"

namespace bpftrim {

/// The time of a cycle of `watch` on the router, attached in a network namespace of its own.
void report_watch(Scorecard& card);

}  // namespace bpftrim
