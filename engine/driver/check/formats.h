#pragma once

#include "driver/check/finding.h"

// Reports for other tools. Names and logs come from the objects' author, and stay text in each.

namespace bpftrim {

/// The columns of veristat that bpftrim measures, with a row for each load. With several kernels or configurations,
/// two more columns name them.
std::string to_csv(const Measurement& measurement);

/// A suite for each object, with a case for each load, and a suite for the findings that are about no program.
std::string to_junit(const Measurement& measurement, const Findings& findings);

}  // namespace bpftrim
