#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace bpftrim {

using Paths = std::vector<std::filesystem::path>;

/// What the benchmarks need of one program in a report.
struct ProgramFigures {
  struct Verdict {
    bool loaded = false;
    std::int64_t verified = 0;
    /// From its explanation: the sum of the lines, and the line of the costliest loop.
    std::int64_t in_lines = 0;
    int costliest_loop = 0;
    /// Of the result of `optimize`.
    std::int64_t verified_after = 0;
  };
  std::string section;
  int slots_before = 0;
  int slots_after = 0;
  int banned_slots = 0;
  /// One for each kernel, on the input.
  std::vector<Verdict> verdicts;
};

/// The measured time of a program, in nanoseconds, and the median change with its interval.
struct TimeFigures {
  double before = 0;
  double change = 0;
  double low = 0;
  double high = 0;
  std::string verdict;
  bool same_results = true;
  std::string program;
  /// Why nothing else is set, if the program was not timed.
  std::string obstacle;
  /// Of helpers, in one run.
  double calls_before = 0;
  double calls_after = 0;
};

/// One run of the command line, as a user would make it.
struct EngineRun {
  double seconds = 0;
  double peak_mebibytes = 0;
  int slots_before = 0;
  int slots_after = 0;
  /// The programs of each object.
  std::vector<std::vector<ProgramFigures>> objects;
  std::vector<TimeFigures> times;

  // The rest is of `optimize` alone.
  double search_seconds = 0;
  double kernel_seconds = 0;
  bool has_converged = false;
  int functions = 0;
  int functions_visited = 0;
  double enumerated_candidates = 0;
  double chain_candidates = 0;
  double chain_seconds = 0;
  /// Seconds and slots.
  std::vector<std::pair<double, int>> course;
};

/// `flags` are separated by blanks, and `more` are passed as they are. Throws if the engine fails.
EngineRun run_engine(const std::string& command, const Paths& objects, const std::string& flags,
                     const std::vector<std::string>& more = {});

/// Runs `bench`. Throws if the engine fails.
std::vector<TimeFigures> run_bench(const std::filesystem::path& before, const std::filesystem::path& after,
                                   const std::vector<std::string>& flags);

}  // namespace bpftrim
