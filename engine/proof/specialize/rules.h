#pragma once

#include <map>
#include <set>

#include "bpf/types.h"
#include "proof/specialize/constants.h"
#include "proof/specialize/fragment.h"

namespace bpftrim {

/// What a register or some bytes of the stack hold at one point of the result.
struct Known {
  enum class Kind : std::uint8_t {
    Number,      ///< `value`, as the compiled code has it too.
    Folded,      ///< `value`, which follows from a snapshot or a given constant.
    Constant,    ///< The address `value` in the section number `base`.
    Copy,        ///< `value` bytes into the copy of a value that lies at `base` in the tables.
    Entry,       ///< `value` bytes into some value of the snapshot, or into a copy of one.
    MaybeEntry,  ///< That, or null.
  };

  Kind kind = Kind::Number;
  std::uint64_t value = 0;
  std::uint32_t base = 0;
  /// The map of the last three kinds.
  const SnapshotModel* model = nullptr;

  auto operator<=>(const Known&) const = default;
  [[nodiscard]] bool is_number() const { return kind <= Kind::Folded; }
};

/// What holds whenever a run is at one point of the result.
struct AbstractState {
  /// The guard was found to hold, and there has been no call since.
  bool is_guarded = false;
  std::map<Place, Known> known;

  auto operator<=>(const AbstractState&) const = default;

  [[nodiscard]] const Known* find(Place place) const {
    const auto found = known.find(place);
    return found == known.end() ? nullptr : &found->second;
  }
  /// Whether all that `other` claims is part of this.
  [[nodiscard]] bool entails(const AbstractState& other) const {
    for (const auto& [place, claim] : other.known) {
      if (const Known* mine = find(place); mine == nullptr || *mine != claim) return false;
    }
    return is_guarded || !other.is_guarded;
  }
};

/// What happens at a lookup that is surely in one map. Like all of a plan, it is only a proposal.
struct LookupPlan {
  const SnapshotModel* model = nullptr;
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
  /// What stands before each update of a map that has a site guard, in the order of the snapshots.
  std::map<Position, std::vector<Code>> clearings;
};

/// A point of the compiled function, and what holds there.
struct ProgramPoint {
  Position at = 0;
  AbstractState state;
};

/// What specialized code has taken from the snapshots.
struct Reliance {
  /// The lookups that are answered because their key is a constant, and those that a probe answers.
  std::set<Position> known_keys;
  std::set<Position> probed;
  /// The lookups whose results are taken to have the uniform fields, and the maps of which such a field is folded.
  std::set<Position> assumed_uniform;
  std::set<const SnapshotModel*> uniform;
  /// The instructions that are replaced or left out.
  std::set<Position> folded_loads;
  std::set<Position> decided_branches;

  [[nodiscard]] bool answers(Position at) const { return known_keys.contains(at) || probed.contains(at); }
  void add(const Reliance& other);
};

/// Code that does, from a program point on, what the compiled function does up to its next branch or lookup.
struct ResidualBlock {
  /// Ends with a jump or an exit. The label `leave::kNext + i` stands for `exits[i]`.
  Code code;
  /// The likeliest first.
  std::vector<ProgramPoint> exits;
  Reliance reliance;
};

/// The trusted rules. Values that answer known keys are added to the tables.
ResidualBlock residual_block_from(const ProgramPoint& start, const FunctionPlan& plan, PrivateData& data);

/// A specialized function, and its certificate: copies of the compiled blocks, each under an abstract state.
struct Unfolding {
  struct Node {
    ProgramPoint point;
    /// For each exit of the program point's residual block, the node that it leads to.
    std::vector<std::size_t> next;
  };

  /// In the order of the code. The first is the entry.
  std::vector<Node> nodes;
};

struct UnfoldedFunction {
  Code code;
  Reliance reliance;
};

/// Applies the rules at each program point, and accepts if each residual block establishes the abstract states that
/// it leads to. Throws Refused.
UnfoldedFunction check_unfolding(const Unfolding& unfolding, const FunctionPlan& plan, PrivateData& data);

}  // namespace bpftrim
