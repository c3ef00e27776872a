#pragma once

#include <filesystem>

#include "scorecard.h"

namespace bpftrim {

/// Prints what specializing gains on the examples with tables of a real size, what it loses on traffic without
/// locality, and what its samplers cost. Each is profiled on one trace and timed on another, on the host kernel.
void report_specialization(Scorecard& card);

/// The same for Katran's balancer, with `--goal latency`.
void report_specialized_katran(const std::filesystem::path& path, Scorecard& card);

}  // namespace bpftrim
