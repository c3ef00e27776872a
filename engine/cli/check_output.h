#pragma once

#include "driver/check/finding.h"
#include "formats/config/config.h"

namespace bpftrim {

/// What `stats` and `check` publish.
struct CheckReport {
  /// Only `check` gives a verdict.
  bool is_gate = false;
  /// The configuration file, if one was read.
  std::filesystem::path config;
  Measurement measurement;
  Findings findings;
  std::vector<DeclaredFusion> fusions;
  std::vector<DeclaredSpecialization> specializations;
};

std::string to_table(const CheckReport& report);
std::string to_json(const CheckReport& report);

}  // namespace bpftrim
