#pragma once

#include "bpf/cost_profile.h"

namespace bpftrim {

/// Times each class of instruction through this machine's JIT. Throws EnvironmentError where that cannot be done.
///
/// The profile is summed over code, so its figures must be of one kind. All are throughput: the time that one more
/// such instruction adds to a long run of them, on registers and stack slots that do not depend on each other, with
/// warm caches and predicted branches. Latencies would count what an out-of-order core overlaps, and would rank a load
/// above three additions that take longer. What cannot overlap still stands out: divisions, atomics, and loads that
/// have to wait for narrower stores.
///
/// Each class is a socket filter of some hundred unrolled copies, timed by BPF_PROG_TEST_RUN, less the time of the
/// same program without them. A class of helpers is a tc program with a few dozen calls, each on a few bytes. Noise
/// only ever adds time, so the least of `rounds` samples counts. A round visits all classes in turn, which spreads the
/// samples of each over the whole measurement, and loads every program anew, because the address of the code shifts its
/// time. A round takes about 50 ms.
CostProfile measure_cost_profile(int rounds = 200);

}  // namespace bpftrim
