#pragma once

#include "driver/group_work.h"
#include "workload/bench.h"

namespace bpftrim {

/// A cost profile only guesses, so the kernel chooses among the best five versions of a group: those with all of its
/// steps, and with the first four, three, two and one fifths of them. Neighbouring versions would be too alike to tell
/// apart. The group goes back to a version that is measurably faster than the last, and to the compiled code if even
/// that is measurably faster. Returns whether it lost steps.
///
/// Does nothing unless the group has exactly one program and the kernel can time it.
bool keep_fastest(GroupWork& work, Kernel& kernel, const Workload& workload);

/// Times each changed program of a group against the compiled one. Without a kernel that can, it estimates.
std::vector<BenchResult> time_changes(const GroupWork& work, Kernel* kernel, const Workload& workload,
                                      const CostProfile& costs);

}  // namespace bpftrim
