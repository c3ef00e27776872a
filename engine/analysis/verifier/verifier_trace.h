#pragma once

#include <set>
#include <vector>

#include "analysis/values/evaluator.h"

namespace bpftrim {

/// All that a verifier takes note of as it walks a run of instructions.
struct VerifierTrace {
  /// An addition or subtraction of a variable, where one side may be a pointer.
  struct Arithmetic {
    Alu alu = Alu::Add;
    Value left;
    Value right;
  };
  struct Comparison {
    Insn insn;
    Value left;
    Value right;
    /// Whether the verifier can tell which way it goes.
    bool is_decided = false;
    std::size_t index = 0;
  };
  struct Dereference {
    Insn insn;
    Space space = Space::None;
    Type type;
    Value base;
    std::size_t comparisons_before = 0;
  };
  /// A pointer that an addition of a constant gave or took.
  struct Move {
    Value pointer;
    std::size_t comparisons_before = 0;
  };
  /// Where control leaves the run or enters a call.
  struct Checkpoint {
    State state;
    /// The index of the call, or of the jump that is taken. At the end it is the length of the run.
    std::size_t index = 0;
    bool is_reached = true;
  };

  VerifierTrace(Evaluator evaluator, CodeView code, const Environment& environment);

  std::vector<Arithmetic> arithmetic;
  std::vector<Comparison> comparisons;
  std::vector<Dereference> dereferences;
  std::vector<Checkpoint> checkpoints;
  std::vector<Move> moves;
  /// What it keeps of each store that may go to the frame of a caller.
  std::vector<Value> stored_for_caller;
  /// The values that might be pointers, but are used in a way that is allowed only of numbers.
  std::set<std::uint64_t> used_as_numbers;
  /// Those that are used in a way by which a privileged program may also turn a pointer into a number.
  std::set<std::uint64_t> turned_into_numbers;
  /// In a subprogram, the second operands of additions that may point into a frame. Most verifiers take such a sum to
  /// point into the frame of the main program.
  std::set<std::uint64_t> frame_addends;

 private:
  void note_arithmetic(const Evaluator& evaluator, const Insn& insn);
  void note_access(const Evaluator& evaluator, const Insn& insn, const Footprint& footprint);
};

}  // namespace bpftrim
