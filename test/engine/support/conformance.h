#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bpftrim {

struct ConformanceResult {
  int total = 0;
  int interpreter_passed = 0;
  int z3_passed = 0;
  /// One line each, which starts with the vector's name.
  std::vector<std::string> failures;
};

/// Runs test vectors through the interpreter and through the Z3 encoding. Each line of the file is a JSON object with
/// a `name`, a `program` and its `memory` in hex, and the expected `r0`. Throws InputError for any other file.
ConformanceResult run_conformance(const std::filesystem::path& path);

}  // namespace bpftrim
