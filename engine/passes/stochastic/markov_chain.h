#pragma once

#include <span>
#include <stop_token>

#include "passes/stochastic/mutation.h"

namespace bpftrim {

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
