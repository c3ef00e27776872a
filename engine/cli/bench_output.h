#pragma once

#include "driver/report.h"
#include "workload/bench.h"

namespace bpftrim {

struct BenchReport {
  struct Session {
    /// Nothing for `--kernel none`.
    std::optional<KernelName> kernel;
    std::vector<BenchResult> results;
  };

  std::string before;
  std::string after;
  /// Empty for the built-in packet.
  std::string capture;
  std::size_t packets = 0;
  std::size_t map_entries = 0;
  /// What there is to say of the workload.
  std::vector<std::string> notes;
  std::vector<std::string> only_before;
  std::vector<std::string> only_after;
  /// Where the cost profile was measured.
  std::string cost_machine;
  std::vector<Session> sessions;
};

/// "faster", "slower", "no measurable change", "estimate" or "unknown".
std::string_view verdict_of(const BenchResult& result);

std::string to_table(const BenchReport& report);
std::string to_json(const BenchReport& report);

}  // namespace bpftrim
