#pragma once

#include <variant>

#include "driver/command.h"
#include "driver/report.h"
#include "formats/seccomp/target.h"
#include "passes/seccomp/fusion.h"
#include "proof/whole/equivalence.h"

// `apply` and `verify`. Neither searches or asks a kernel.

namespace bpftrim {

struct ReplayRequest {
  /// Objects, or seccomp filters and profiles.
  FilePaths inputs;
  /// The result, or the folder of results.
  std::filesystem::path output;
  std::filesystem::path rewrites;
  /// The configuration that the fusions and specializations in `rewrites` must agree with, or "none". Empty if any
  /// will do.
  std::filesystem::path declared_in;
  std::size_t threads = 1;
};

/// Proves the recorded steps again, and writes the results. Throws UnprovedStep for one that is wrong.
ReplayReport apply_rewrites(const ReplayRequest& request, const Frontend& frontend);

struct VerifyRequest {
  /// Without a rewrite file, the programs are compared as a whole (translation validation), with the options below.
  ReplayRequest files;
  double seconds = 60;
  /// Names of rules.
  std::vector<std::string> allow;
  /// For seccomp profiles.
  std::string arch;
  ProfileTarget target;
};

/// What comparing whole objects found.
struct ComparisonReport {
  ReplayReport summary;
  /// One for each of the summary's objects.
  std::vector<ObjectVerdict> objects;
};

/// What comparing seccomp filters found.
struct SeccompVerifyReport {
  Outcome verdict = Outcome::Undecided;
  SeccompVerification verification;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> assumptions;
};

struct VerifyResult {
  Outcome verdict = Outcome::Undecided;
  std::variant<ReplayReport, ComparisonReport, SeccompVerifyReport> report;
};

VerifyResult verify_files(const VerifyRequest& request, const Frontend& frontend);

}  // namespace bpftrim
