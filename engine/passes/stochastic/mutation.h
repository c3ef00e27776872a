#pragma once

#include <array>

#include "passes/stochastic/alphabet.h"

namespace bpftrim {

/// K2's six ways to propose the next state of a chain.
enum class Mutation : std::uint8_t {
  ReplaceInstruction,
  ReplaceOperand,
  ReplaceByNothing,
  /// A memory access gets a new width and a new value or destination.
  ExchangeAccess,
  /// A memory access gets a new width.
  ExchangeWidth,
  /// Two neighbours are replaced at once.
  ReplaceNeighbours,
};
constexpr std::size_t kMutationCount = 6;

/// Changes a candidate in place, and can take the change back. A label stands for no instruction, so that the
/// candidate keeps its length, and a final branch stays a branch to the same target.
class Mutator {
 public:
  Mutator(const Alphabet& alphabet, Random& random) : alphabet_(alphabet), random_(random) {}

  /// False, with the candidate as it was, if the mutation does not fit the line that it drew.
  bool mutate(Code& candidate, Mutation mutation);
  void undo(Code& candidate) const;

 private:
  Insn replacement_for(const Insn& old);
  Insn random_access(bool is_load);
  Operand random_operand();
  void replace_value(Insn& insn);
  void replace_operand(Insn& insn);

  const Alphabet& alphabet_;
  Random& random_;
  std::size_t at_ = 0;
  std::size_t count_ = 0;
  std::array<Insn, 2> saved_;
};

}  // namespace bpftrim
