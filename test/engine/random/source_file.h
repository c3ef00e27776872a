#pragma once

#include <fmt/core.h>

#include "random/programs.h"

// What the writers of random C share. The macros and functions that their text names are in fixtures/prelude.h.

namespace bpftrim {

/// Parts in braces are evaluated in order, so a seed gives one program with every compiler.
inline std::string fill(std::string_view pattern, std::array<std::string, 6> parts) {
  return fmt::format(fmt::runtime(pattern), parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
}

/// A file of random C while it is written.
struct RandomFile {
  explicit RandomFile(const ProgramRecipe& recipe)
      : seed(recipe.seed), random(seed), hook(random.pick(recipe.hooks)), features(random) {}

  std::string number(std::size_t bound) { return std::to_string(random.below(bound)); }
  std::string fresh(const char* stem) { return stem + std::to_string(names++); }
  /// No other file has it, so two files can be linked.
  std::string function_name() { return fmt::format("{}_{:x}", fresh("function"), seed); }

  std::uint64_t seed;
  Random random;
  RandomHook hook;
  RandomFeatures features;
  /// The definitions that stand before the programs.
  std::string functions;
  int names = 0;
};

/// Where a statement stands.
struct StatementSite {
  /// The variable that takes its result.
  std::string target;
  /// Two expressions that only a run knows.
  std::array<std::string, 2> subjects;
  /// Whether `ctx`, `packet` and `end` are in scope.
  bool has_context = false;
};

/// A statement that loads only if the verifier knows the bounds or the value of some number.
std::string bounded_statement(RandomFile& file, const StatementSite& site);
/// The end of a cgroup program, whose result the verifier must know to be 0 or 1.
std::string bounded_return(RandomFile& file, const StatementSite& site);
/// Calls of the helpers that are special to the file's hook. The site must have the context.
std::string hook_statement(RandomFile& file, const StatementSite& site);
/// Calls of which the step checker has a model. The site must have the context.
std::string modelled_statement(RandomFile& file, const StatementSite& site);
std::string kfunc_statement(RandomFile& file, const StatementSite& site);

}  // namespace bpftrim
