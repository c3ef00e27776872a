#pragma once

#include <bit>
#include <unordered_map>

#include "passes/stochastic/test_case.h"

namespace bpftrim {

/// How the distance between two outputs is measured.
enum class Distance : std::uint8_t { Bits, Absolute };

/// What a window's body changes that is live afterwards.
struct Effects {
  RegSet registers = 0;
  bool memory = false;
  bool branch = false;

  /// No fewer instructions than this can do the same.
  [[nodiscard]] int count() const { return std::popcount(registers) + (memory ? 1 : 0) + (branch ? 1 : 0); }
};

/// Judges candidates for one window: nearly all by its tests, and the few that pass those by the acceptor. Each
/// counterexample becomes one more test.
class TestOracle {
 public:
  TestOracle(const Window& window, const Rules& rules, std::uint64_t seed);

  [[nodiscard]] const Window& window() const { return window_; }
  [[nodiscard]] const std::vector<TestCase>& tests() const { return tests_; }
  [[nodiscard]] const Effects& effects() const { return effects_; }
  [[nodiscard]] std::uint64_t candidates_run() const { return candidates_run_; }
  /// The last candidate that the acceptor took.
  [[nodiscard]] const Code& landed() const { return landed_; }
  /// How many different candidates have been submitted.
  [[nodiscard]] std::size_t verdict_count() const { return verdicts_.size(); }

  struct Score {
    /// The summed distance from the right outputs.
    double distance = 0;
    int failed_tests = 0;
    /// Whether it accessed memory out of bounds, or the stack out of alignment.
    bool faulted = false;
  };
  /// Runs the tests, but only until the distance passes `limit`.
  Score score(CodeView candidate, Distance measure, double limit);
  bool passes(CodeView candidate) { return score(candidate, Distance::Bits, 0).failed_tests == 0; }

  enum class Verdict : std::uint8_t { Landed, Unequal, Unacceptable };
  /// Hands a candidate that passes the tests to an acceptor that stands at the window's version of the function.
  Verdict submit(StepAcceptor& acceptor, std::string_view name, CodeView candidate);

 private:
  [[nodiscard]] double distance(const TestCase& test, Distance measure) const;

  const Window& window_;
  Rules rules_;
  Random random_;
  std::vector<TestCase> tests_;
  Effects effects_;
  std::vector<std::pair<Reg, std::uint64_t>> live_bits_;
  TestCase::Outcome outcome_;
  std::uint64_t candidates_run_ = 0;
  Code landed_;
  /// The verdicts so far, by the candidate without its dead code.
  std::unordered_map<std::uint64_t, Verdict> verdicts_;
};

/// Tries every replacement of the oracle's window with exactly `length` instructions, which is at most 2, and lands the
/// first that the acceptor takes. With `length` 1 it tries no instruction at all first.
bool enumerate(StepAcceptor& acceptor, TestOracle& oracle, int length);

}  // namespace bpftrim
