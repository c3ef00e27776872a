#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bpftrim {

using Paths = std::vector<std::filesystem::path>;

/// What the benchmarks need of one program in a report.
struct ProgramFigures {
  struct Verdict {
    bool loaded = false;
    std::int64_t verified = 0;
  };
  std::string section;
  int slots_before = 0;
  int slots_after = 0;
  int banned_slots = 0;
  /// One for each kernel, on the input.
  std::vector<Verdict> verdicts;
};

/// One run of the command line, as a user would make it.
struct EngineRun {
  double seconds = 0;
  double kernel_seconds = 0;
  double peak_mebibytes = 0;
  int slots_before = 0;
  int slots_after = 0;
  double chain_candidates = 0;
  double chain_seconds = 0;
  std::vector<ProgramFigures> programs;
};

/// `flags` are separated by blanks. Throws if the engine fails.
EngineRun run_engine(const std::string& command, const Paths& objects, const std::string& flags,
                     const std::filesystem::path& output = {});

}  // namespace bpftrim
