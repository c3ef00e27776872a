#pragma once

#include <string>
#include <vector>

namespace bpftrim {

/// Runs `bpftrim watch` on `relay.c`, while one process sends packets and this one changes which programs they meet.
///
///   slots|attachments BPFTRIM OBJECT STRANGER PLACE NOTICE ROUNDS CHANGES [FLAG...]
///
/// STRANGER is another build, which watch is not given. PLACE is one of `StagedObject::attach`, "libxdp" or
/// "tcx-merged"; for
/// attachments it is "tcx" or "tc-ingress". NOTICE is as in drill.cpp. Each round waits until what runs now is fused or
/// merged, and armed, and then makes CHANGES changes. Halfway, watch is killed while it is armed, and its successor at
/// a random moment. The last line has the counts, and ends with the number of changes that met an armed guard.
void run_chain_drill(const std::vector<std::string>& words);

}  // namespace bpftrim
