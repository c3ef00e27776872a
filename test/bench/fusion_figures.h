#pragma once

#include "scorecard.h"

namespace bpftrim {

/// Prints what fusing saves on 16 tail calls, and how long the commands take for 32 programs. Times are of whole test
/// runs on the host kernel, loaded by plain libbpf, in rounds that each hold both versions.
void report_fusion(Scorecard& card);

}  // namespace bpftrim
