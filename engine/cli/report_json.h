#pragma once

#include "driver/report.h"

namespace bpftrim {

// The reports in the format "bpftrim-report", version 1. A field may be added to it, but none changed or removed.
std::string to_json(const OptimizeReport& report);
std::string to_json(const ReplayReport& report);

}  // namespace bpftrim
