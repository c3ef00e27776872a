#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/config/config.h"
#include "proof/splice/fusion.h"

namespace bpftrim {

enum ExitCode : std::uint8_t { kDone = 0, kDiffers = 1, kBadInput = 2, kUndecided = 3 };

/// The command line as the user wrote it. Each command reads the fields that it has flags for.
struct Arguments {
  std::vector<std::filesystem::path> objects;
  std::filesystem::path output;
  std::filesystem::path rewrites;
  /// The configuration that the fusions and specializations in `rewrites` must agree with.
  std::filesystem::path declared_in;
  std::filesystem::path report;
  bool json = false;
  std::vector<std::string> kernels;
  /// Zero for one on each processor.
  unsigned jobs = 0;
  std::filesystem::path config;
  /// What that file holds, or else bpftrim.yml. Its kernels stand in `kernels` too, unless a flag names any.
  Config configuration;
  std::filesystem::path packets;
  /// Each is NAME=DUMP.json.
  std::vector<std::string> maps;

  double time = 60;
  std::optional<double> deadline;
  std::string goal = "size";
  std::filesystem::path costs;
  std::string isa;
  std::string min_kernel;
  std::vector<std::string> allow;
  std::vector<std::filesystem::path> reuse;
  std::string shard = "1/1";
  std::vector<std::string> exclude;
  std::vector<std::string> resizable_maps;
  std::uint64_t seed = 1;

  std::filesystem::path frequencies;
  std::string arch;

  std::filesystem::path base;
  std::vector<std::string> budgets;
  std::vector<std::string> warnings;
  std::filesystem::path csv;
  std::filesystem::path junit;

  /// A pattern for the programs to time. Empty for all.
  std::string program;

  /// What the flags of `fuse` say without being parsed, and the rest as text.
  Fusion fusion;
  std::string hook;
  std::vector<std::string> slots;
  std::vector<std::string> replaceable;
  std::filesystem::path programs;

  /// Names of maps.
  std::vector<std::string> frozen;
  std::vector<std::string> vouched;
  std::vector<std::string> unsampled;
  /// Each is VARIABLE=VALUE.
  std::vector<std::string> constants;
  bool lists_sites = false;
};

ExitCode run_optimize(const Arguments& given);
ExitCode run_apply(const Arguments& arguments);
ExitCode run_verify(const Arguments& arguments);
ExitCode run_verify_seccomp(const Arguments& arguments);
ExitCode run_fuse_seccomp(const Arguments& arguments);
ExitCode run_stats(const Arguments& arguments);
ExitCode run_check(const Arguments& arguments);
ExitCode run_bench(const Arguments& arguments);
ExitCode run_profile(const Arguments& arguments);
ExitCode run_fuse_tail_calls(const Arguments& arguments);
ExitCode run_fuse_chain(const Arguments& arguments);
ExitCode run_fuse_declared(const Arguments& arguments);
ExitCode run_specialize(const Arguments& arguments);

}  // namespace bpftrim
