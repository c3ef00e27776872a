#pragma once

#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "proof/checking.h"
#include "proof/whole/build.h"

// Translation validation of whole programs: whether two builds do the same, with no steps between them to go by.
//
// Symbolic execution runs both on the same unknown inputs. It merges paths where basic blocks meet, and unrolls loops
// (executor.h). That gives each program's result, its writes and its events, such as calls, as terms in a normal form
// (words.h, diagrams.h). Where the terms are not the very same, Z3 must show that they are equal (obligations.h). A
// counterexample is believed only once both programs have been run on it, and have done something different that a user
// could see (confirm.cpp). All else is undecided.

namespace bpftrim {

struct ComparisonOptions;
struct ObjectVerdict;
struct ProgramVerdict;
struct TwinPrograms;

/// The functions must have the same hook. A stop request makes the verdict undecided.
ProgramVerdict compare_programs(const TwinPrograms& pair, bool allows_atomic_add = false,
                                const std::stop_token& stop = {});

/// The outcome of a comparison. Anyone may make one that says "differs" or "undecided". Only the checker can make one
/// that says "proved": for anyone else, that does not compile.
class CheckedOutcome {
 public:
  CheckedOutcome() = default;
  consteval CheckedOutcome(Outcome outcome) : outcome_(outcome) {
    if (outcome == Outcome::Proved) throw std::logic_error("only the checker proves");
  }
  operator Outcome() const { return outcome_; }

 private:
  friend ProgramVerdict compare_programs(const TwinPrograms& pair, bool allows_atomic_add, const std::stop_token& stop);
  friend std::vector<ObjectVerdict> compare_objects(const std::vector<std::pair<Object, Object>>& pairs,
                                                    const ComparisonOptions& options);
  static CheckedOutcome proved() {
    CheckedOutcome token;
    token.outcome_ = Outcome::Proved;
    return token;
  }
  Outcome outcome_ = Outcome::Undecided;
};

/// One line of a counterexample.
struct InputPart {
  std::string name;
  /// A number, or bytes in hex.
  std::string value;
};

struct ProgramVerdict {
  std::string name;
  std::string section;
  CheckedOutcome verdict;
  /// What differs, what stood in the way, or "identical code".
  std::string reason;
  /// What shows a difference in behaviour.
  std::vector<InputPart> input;
};

struct ObjectVerdict {
  CheckedOutcome verdict;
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

/// One verdict for each pair of an old and a new object. They share the time.
std::vector<ObjectVerdict> compare_objects(const std::vector<std::pair<Object, Object>>& pairs,
                                           const ComparisonOptions& options);

/// A sentence each.
std::vector<std::string> comparison_assumptions(const ComparisonOptions& options);

}  // namespace bpftrim
