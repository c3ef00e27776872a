#pragma once

#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "bpf/typed_code.h"
#include "elf/environments.h"
#include "proof/checking.h"
#include "proof/step/step.h"
#include "smt/solver.h"

namespace bpftrim {

/// A function, and code that the checker has shown to behave as it, step by step. Cheap to copy.
class Proved {
 public:
  /// Before any step, a function of an object stands for itself. Only the checker can add a step.
  Proved(Environments& environments, std::size_t function);
  /// The same for code of no object, on which steps are only tried. No writer takes it.
  explicit Proved(std::shared_ptr<const TypedCode> original) : original_(original), code_(std::move(original)) {}

  [[nodiscard]] const TypedCode& original() const { return *original_; }
  [[nodiscard]] const std::shared_ptr<const TypedCode>& code() const { return code_; }
  [[nodiscard]] bool is_of(const Function& function) const { return function_.get() == &function; }
  [[nodiscard]] std::size_t step_count() const { return step_count_; }
  /// The version that the first `count` steps gave.
  [[nodiscard]] Proved after(std::size_t count) const;

 private:
  friend class Checker;
  struct Chain;
  [[nodiscard]] Proved followed_by(const Step& step, std::shared_ptr<const TypedCode> code) const;

  std::shared_ptr<const Function> function_;
  std::shared_ptr<const TypedCode> original_;
  std::shared_ptr<const TypedCode> code_;
  std::shared_ptr<Chain> steps_;
  std::size_t step_count_ = 0;
};

/// By the index of the function in its object.
using ProvedBodies = std::map<std::size_t, Proved>;

/// The file with these bodies. Throws Refused unless each was proved of that very function.
Bytes with_proved_code(const Object& object, const ProvedBodies& bodies);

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

  Verdict check(const Proved& so_far, const Step& step);

  /// Tries only the code between `cut` and the next cuts, taking that cut's facts for granted. This proves no step: it
  /// tells a proposer cheaply whether an idea is right, and if not, on what input.
  std::optional<Failure> probe(const TypedCode& before, const Step& step, Position cut);

 private:
  Rules rules_;
  Solver& solver_;
};

}  // namespace bpftrim
