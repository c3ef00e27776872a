#pragma once

#include "elf/object.h"
#include "scorecard.h"

namespace bpftrim {

/// Prints what fusing saves on 16 tail calls, and how long the commands take for 32 programs. Times are of whole test
/// runs on the host kernel, loaded by plain libbpf, in rounds that each hold both versions.
/// What each stage does: nothing, or parse and count, or also first look at a global that may end the run.
enum class StageWork : std::uint8_t { None, Count, Decide };

/// p0 and 16 more XDP programs, of which each tail-calls the next.
NamedObject sixteen_tail_calls(StageWork work);
/// What `fuse tail-calls` makes of it by default.
Object fused_by_command(const NamedObject& stages);
/// The kernel's mean time for a run on a UDP packet, its own loop included.
double test_run_nanoseconds(int program);

void report_fusion(Scorecard& card);

}  // namespace bpftrim
