#pragma once

#include <set>

#include "passes/specialize/report.h"
#include "proof/specialize/abstract_state.h"
#include "proof/specialize/constants.h"
#include "proof/specialize/fragment.h"

namespace bpftrim {

/// What happens at a lookup that is surely in one map. Its fragments have passed the `FragmentChecker`.
struct LookupPlan {
  const SnapshotModel* premise = nullptr;
  LookupArguments arguments;
  Code sampler;
  Code site_guard;
  /// For a frozen map: a test that always passes, but that a verifier cannot decide.
  Code fallback_test;
  std::optional<Probe> probe;
  /// Whether a key that is a constant is answered on the spot.
  bool answers_known_keys = false;
  /// Whether what a real lookup gives is taken to have the uniform fields.
  bool assumes_uniform = false;
};

struct FunctionPlan {
  const TypedCode* code = nullptr;
  const FunctionLinks* links = nullptr;
  const GivenBytes* given = nullptr;
  Code guard;
  std::map<Position, LookupPlan> lookups;
  /// What stands before each update of a map that has a site guard.
  std::map<Position, std::vector<Code>> clearings;
};

/// A point of the compiled function, and what holds there.
struct ProgramPoint {
  Position at = 0;
  AbstractState belief;
};

/// What specialized code has taken from the snapshots.
struct Reliance {
  /// The lookups that are answered, with `SitePass::KnownKey` or with their probe's passes.
  std::set<Position> known_keys;
  std::set<Position> probed;
  /// The lookups whose results are taken to have the uniform fields, and the maps of which such a field is folded.
  std::set<Position> assumed_uniform;
  std::set<const SnapshotModel*> uniform;
  /// The instructions that are replaced or left out.
  std::set<Position> folded_loads;
  std::set<Position> decided_branches;

  void add(const Reliance& other);
};

/// Code that does, from a station on, what the compiled function does up to its next branch or lookup.
struct ResidualBlock {
  /// Ends with a jump or an exit. The label `leave::kNext + i` stands for `exits[i]`.
  Code code;
  /// The likeliest first.
  std::vector<ProgramPoint> exits;
  Reliance reliance;
};

/// The trusted rules. Values that answer known keys are added to the tables.
ResidualBlock residual_block_from(const ProgramPoint& start, const FunctionPlan& plan, PrivateData& data);

}  // namespace bpftrim
