#pragma once

#include "pipeline/stats.h"

namespace bpftrim {

std::string to_table(const StatsReport& report);
std::string to_json(const StatsReport& report);

}  // namespace bpftrim
