#pragma once

#include "passes/seccomp/fusion.h"

namespace bpftrim {

/// What `fuse seccomp` did. There is one path for each of the fusion's outputs.
struct SeccompReport {
  SeccompFusion fusion;
  std::vector<std::filesystem::path> paths;
};

/// What `verify` found about filters.
struct SeccompVerifyReport {
  SeccompVerification verification;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

std::string to_json(const SeccompReport& report);
std::string to_table(const SeccompReport& report);
std::string to_json(const SeccompVerifyReport& report);
std::string to_table(const SeccompVerifyReport& report);

}  // namespace bpftrim
