#pragma once

#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "bpf/typed_code.h"
#include "proof/refusal.h"
#include "proof/step/step.h"
#include "smt/solver.h"

namespace bpftrim {

/// Code that the checker has shown to behave as the code before the step. Only the checker can make one.
class Proved {
 public:
  [[nodiscard]] const std::shared_ptr<const TypedCode>& code() const { return code_; }

 private:
  friend class Checker;
  explicit Proved(std::shared_ptr<const TypedCode> code) : code_(std::move(code)) {}
  std::shared_ptr<const TypedCode> code_;
};

/// A state at a cut from which the two versions part, or a claim fails. It fits the cut's facts, and so may be one
/// that no run reaches.
struct Counterexample {
  Position cut = 0;
  std::array<std::uint64_t, kRegisterCount> registers{};
  std::array<std::uint64_t, kStackSlots> slots{};
  struct Observed {
    std::uint64_t dst = 0;
    std::uint64_t src = 0;
    std::uint64_t result = 0;
  };
  /// For each line that the old code runs: what its registers held before, and its destination after.
  std::vector<Observed> trace;
};

using Failure = std::variant<Counterexample, TimedOut, Refused>;
using Verdict = std::variant<Proved, Failure>;

std::string describe(const Failure& failure);

/// The one way for a step to land.
class Checker {
 public:
  Checker(const Rules& rules, Solver& solver) : rules_(rules), solver_(solver) {}

  Verdict check(const TypedCode& before, const Step& step);

  /// Tries only the code between `cut` and the next cuts, taking that cut's facts for granted. This proves no step: it
  /// tells a proposer cheaply whether an idea is right, and if not, on what input.
  std::optional<Failure> probe(const TypedCode& before, const Step& step, Position cut);

 private:
  Rules rules_;
  Solver& solver_;
};

}  // namespace bpftrim
