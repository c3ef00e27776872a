#pragma once

#include <filesystem>

#include "scorecard.h"

namespace bpftrim {

/// Compiles each C file of the folder, and repairs it for the three stock kernels.
void report_refused_cases(const std::filesystem::path& folder, Scorecard& card);

/// Repairs the objects of the folder for Linux 6.12.
void report_refused_set(const std::filesystem::path& folder, Scorecard& card);

}  // namespace bpftrim
