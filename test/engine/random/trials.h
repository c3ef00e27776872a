#pragma once

#include <functional>
#include <optional>

#include "formats/rewrites/rewrite_file.h"
#include "passes/search.h"
#include "random/programs.h"

namespace bpftrim {

/// What a result must do on some contents of the maps.
struct Expectation {
  std::vector<MapEntry> entries;
  TestRun run;
  /// Makes a result ready to be run.
  std::function<Object(const Object&)> prepare = std::identity{};
};

/// One use of a command on random programs, up to where the optimizer takes over.
struct RandomTrial {
  /// For the message about a failure.
  std::string text;
  /// The compiled objects, and the programs of each that the result stands for. `p0` of the first runs first.
  std::vector<Object> originals;
  std::vector<std::string> programs{"p0"};
  std::set<RandomFeature> features;
  Object start;
  std::string entry = "p0";
  std::vector<TestInput> packets;
  /// None if the result is only to be loaded.
  std::vector<Expectation> expectations;
  /// The names of the changes that the command has made.
  std::vector<std::string> passes;

  /// Adds what `p0` of the compiled object does with these entries.
  void expect_as(const Object& compiled, const std::vector<MapEntry>& entries, Kernel& kernel);
  /// Where the kernel shows that `result` does something else. Throws InputError if it does not load.
  [[nodiscard]] std::optional<std::string> difference(Kernel& kernel, const Object& result,
                                                      const Expectation& expectation) const;
};

/// A program that the host does not load or run is kept, for the kernels that do load it.
RandomTrial optimization_trial(const RandomProgram& program, Kernel& kernel, Random& random);

// These throw InputError if the kernel refuses a program, or the command does.
RandomTrial plain_trial(const RandomProgram& program, Kernel& kernel, Random& random);
RandomTrial tail_call_trial(const RandomProgram& program, Kernel& kernel, Random& random);
/// It is run armed on its snapshots, and with its guards off on other entries.
RandomTrial specialization_trial(const RandomProgram& program, Kernel& kernel, Random& random);
RandomTrial chain_trial(std::span<const RandomProgram> members, Kernel& kernel, Random& random);

struct OptimizedObject {
  Object object;
  RewriteFile rewrites;
  /// By its ISA level and `--min-kernel`.
  KernelVersion oldest_kernel;
};

/// The one in which the search makes its steps.
Environment search_environment(const Object& object, std::size_t function);
/// The object after the first `count` steps of the file.
Object after_steps(const Object& object, const RewriteFile& file, std::size_t count = SIZE_MAX);

/// The search of `optimize`, limited by work instead of time, and with no kernel to take a step back. What it learns
/// from one object it tries on the next.
class UncheckedOptimizer {
 public:
  /// Under random settings. After the sweeps, Markov chains run for about `proposals`.
  OptimizedObject optimize(const Object& object, const ProgramRecipe& recipe, Random& random, Depth depth,
                           std::uint64_t proposals = 0);

 private:
  RewriteCache cache_;
  SearchCounters counters_;
  /// Random multiplications and divisions make many questions that no effort would settle.
  Worker worker_{cache_, counters_, {}, {cache_.verdicts, kSearchEffort / 10}};
};

}  // namespace bpftrim
