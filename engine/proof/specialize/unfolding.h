#pragma once

#include "proof/specialize/rules.h"

namespace bpftrim {

/// A specialized function, and its certificate: copies of the compiled blocks, each under a belief.
struct Unfolding {
  struct Node {
    ProgramPoint station;
    /// For each exit of the station's passage, the node that it leads to.
    std::vector<std::size_t> next;
  };

  /// In the order of the code. The first is the entry.
  std::vector<Node> nodes;
};

/// How finely paths are kept apart. Each copies less code than the one before.
enum class Splitting : std::uint8_t { ByValues, ByEntries, ByGuard, Never };

/// Proposes an unfolding. Nothing if it would have more than `most_slots`. The belief in the guard is kept only on the
/// way to the lookups in `guarded`.
std::optional<Unfolding> unfold(const FunctionPlan& plan, PrivateData& data, Splitting splitting,
                                const std::set<Position>& guarded, int most_slots);

struct UnfoldedFunction {
  Code code;
  Reliance reliance;
};

/// The checker's side: it applies the rules at each station, and accepts if each passage establishes the beliefs that
/// it leads to. Throws RefusedSpecialization.
UnfoldedFunction check_unfolding(const Unfolding& unfolding, const FunctionPlan& plan, PrivateData& data);

}  // namespace bpftrim
