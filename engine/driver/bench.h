#pragma once

#include "driver/command.h"
#include "driver/report.h"
#include "workload/bench.h"

namespace bpftrim {

struct BenchRequest {
  std::filesystem::path before;
  std::filesystem::path after;
  TrafficFiles traffic;
  /// Empty for the built-in profile.
  std::filesystem::path costs;
  Project project;
  /// Only on `kernel_to_time_on`, and not on each kernel.
  bool on_newest = false;
};

struct BenchReport {
  /// What the programs ran on.
  struct Traffic {
    /// Empty unless it is a declared workload.
    std::string name;
    /// Empty for the built-in packet.
    std::string capture;
    std::size_t packets = 0;
    std::size_t map_entries = 0;
    /// What there is to say of it.
    std::vector<std::string> notes;
  };
  struct Session {
    /// Nothing for `--kernel none`.
    std::optional<KernelName> kernel;
    std::vector<BenchResult> results;
    /// An index of `workloads`.
    std::size_t workload = 0;
  };

  std::string before;
  std::string after;
  /// Never empty.
  std::vector<Traffic> workloads;
  std::vector<std::string> only_before;
  std::vector<std::string> only_after;
  /// Where the cost profile was measured.
  std::string cost_machine;
  std::vector<Session> sessions;
};

/// Times two builds of an object against each other on each kernel, or estimates without one.
BenchReport bench_files(const BenchRequest& request, const Frontend& frontend);

/// Times each class of instruction on this machine's kernel, and writes the profile.
CostProfile write_cost_profile(const std::filesystem::path& output);

}  // namespace bpftrim
