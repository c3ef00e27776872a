#pragma once

#include <filesystem>

#include "scorecard.h"

namespace bpftrim {

/// How many of the profiler's programs load on later kernels and on arm64, and how long `init` takes for it. Its arm64
/// object lies beside `object`.
void report_profiler_kernels(const std::filesystem::path& object, const std::filesystem::path& config, Scorecard& card);

/// `init` and then `check`, for each folder of objects in `projects`.
void report_first_gates(const std::filesystem::path& projects, Scorecard& card);

}  // namespace bpftrim
