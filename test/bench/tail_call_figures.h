#pragma once

#include <filesystem>

#include "scorecard.h"

namespace bpftrim {

/// The three flows through Cilium's bpf_lxc.o, fused and specialized to its policy, ipcache and service tables. Throws
/// unless each comes out as it should.
void report_specialized_cilium(const std::filesystem::path& object, Scorecard& card);

}  // namespace bpftrim
