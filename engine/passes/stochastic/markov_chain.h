#pragma once

#include <array>
#include <span>
#include <stop_token>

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

/// The weights of one Markov chain. Its cost is `error_weight` × error + `price_weight` × price, or very much more for
/// a candidate that is unsafe.
struct ChainParameters {
  Distance distance = Distance::Bits;
  /// Whether the error is the mean over the tests, and not their sum.
  bool averages = false;
  /// Whether a candidate that is not equivalent pays for each test that it passes, and not for each that it fails.
  bool charges_passed_tests = false;
  double error_weight = 0;
  double price_weight = 0;
  /// The chance of each `Mutation`.
  std::array<double, kMutationCount> chances{};
};

/// K2's five best settings, and some that wander further.
std::span<const ChainParameters> chain_parameter_sets();

/// Walks from the window's body through `proposals` random changes, by the Metropolis rule. Returns the best
/// candidate that the acceptor took, as the step that it landed on a copy of `history`.
std::optional<LandedStep> run_chain(TestOracle& oracle, const FunctionHistory& history, Solver& solver,
                                    const ChainParameters& parameters, std::uint64_t proposals, std::uint64_t seed,
                                    const std::stop_token& stop);

}  // namespace bpftrim
