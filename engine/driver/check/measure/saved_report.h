#pragma once

#include <filesystem>

#include "driver/check/measure/measurement.h"

namespace bpftrim {

/// `Figures::line_slots` as a report holds them: "1f3a09c2:4 77b0e1d5:12".
std::string line_slots_text(const std::map<std::string, int>& line_slots);

/// The kernels and the programs' figures in the JSON of `stats` or `check`. Throws InputError for any other file.
Measurement read_saved_report(const std::filesystem::path& path);

}  // namespace bpftrim
