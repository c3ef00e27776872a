#pragma once

#include <stop_token>

#include "driver/group_work.h"
#include "driver/report.h"
#include "passes/calls/calls.h"

namespace bpftrim {

/// What each opt-in that is off would gain beyond the present steps of some groups of one object. It makes and proves
/// those steps on the compiled code, and asks no kernel. Opt-ins that gain nothing are left out.
std::vector<OptInGain> gains_of_opt_ins(const std::vector<GroupWork*>& groups, PacketOffsets offsets,
                                        const CostProfile& costs, VerdictCache& verdicts, const std::stop_token& stop);

}  // namespace bpftrim
