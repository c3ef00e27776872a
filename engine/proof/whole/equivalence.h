#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "proof/outcome.h"
#include "proof/whole/build.h"

// Whether two builds of a program do the same, with no steps between them to go by.
//
// Both are run on the same unknown inputs, on all their paths at once (walk.h). That gives what each returns, writes
// and calls, as terms in a normal form (words.h, diagrams.h). Where the terms are not the very same, Z3 must show that
// they are equal (obligations.h). An input that it finds instead is only believed once both programs have been run on
// it, and have done something different that a user could see (confirm.h). All else is undecided.

namespace bpftrim {

/// One line of a counterexample.
struct InputPart {
  std::string name;
  /// A number, or bytes in hex.
  std::string value;
};

struct ProgramVerdict {
  std::string name;
  std::string section;
  Outcome verdict = Outcome::Proved;
  /// What differs, what stood in the way, or "identical code".
  std::string reason;
  /// What shows a difference in behaviour.
  std::vector<InputPart> input;
};

struct ObjectVerdict {
  Outcome verdict = Outcome::Proved;
  /// That of the first thing that has this verdict.
  std::string reason;
  std::vector<ProgramVerdict> programs;
  /// In maps, globals, the licence and other sections.
  std::vector<std::string> differences;
};

struct ComparisonOptions {
  double seconds = 60;
  std::size_t threads = 1;
  /// A load, an add and a store may have become an atomic add.
  bool allows_atomic_add = false;
};

/// A function of each build.
struct TwinPrograms {
  const Build* before = nullptr;
  const Build* after = nullptr;
  std::size_t old_function = 0;
  std::size_t new_function = 0;
};

/// The functions must have the same hook. A stop request makes the verdict undecided.
ProgramVerdict compare_programs(const TwinPrograms& pair, bool allows_atomic_add = false,
                                const std::stop_token& stop = {});

/// One verdict for each pair of an old and a new object. They share the time.
std::vector<ObjectVerdict> compare_objects(const std::vector<std::pair<Object, Object>>& pairs,
                                           const ComparisonOptions& options);

/// A sentence each.
std::vector<std::string> comparison_assumptions(const ComparisonOptions& options);

}  // namespace bpftrim
