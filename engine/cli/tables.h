#pragma once

#include "driver/report.h"

namespace bpftrim {

// The reports for people.
std::string to_table(const OptimizeReport& report);
std::string to_table(const ReplayReport& report);
std::string to_table(const CostProfile& profile);

}  // namespace bpftrim
