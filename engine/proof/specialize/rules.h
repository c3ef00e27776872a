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
    Selected,    ///< Null, or the map that the selector names if it names one.
    Inner,       ///< The same by the slot that holds a selector in reserve.
  };

  Kind kind = Kind::Number;
  std::uint64_t value = 0;
  std::uint32_t base = 0;
  /// The map of a copy or an entry.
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

/// What happens at a lookup if it is in one map. Like all of a plan, it is only a proposal.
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
  /// If programs write the map in place: keys for which they only read the result. The probe answers no others.
  std::optional<KeyClass> read_only_keys;
};

/// What happens at a call that may write an entry of a map with entry guards, if it is for that map.
struct WritePlan {
  const SnapshotModel* model = nullptr;
  LookupArguments arguments;
  /// For a lookup: keys whose guards it need not clear.
  std::optional<KeyClass> read_only_keys;
  /// Finds the guard of the key. Empty if no guarded key is left.
  Code finder;
  /// Clears the site guard instead, where the selector does not tell the map.
  Code clearing;
};

/// How the selector learns which map a pointer is.
struct SelectorPlan {
  /// The instructions that give a map and set the selector: loads of its address, lookups in a map of maps, and copies.
  std::set<Position> choices;
  /// The lookups in a map of maps whose selector is held in reserve, for a copy that may choose their result later.
  std::set<Position> reserved;
  /// The calls of functions that pass the selector of an argument on, and the argument of this function that has one.
  std::map<Position, Reg> passed;
  std::optional<Reg> received;
};

struct FunctionPlan {
  const ObjectSurvey* survey = nullptr;
  std::size_t function = 0;
  const GivenBytes* given = nullptr;
  Code guard;
  std::multimap<Position, LookupPlan> lookups;
  std::multimap<Position, WritePlan> writes;
  /// What stands before any other write to a map that has a site guard, in the order of the snapshots.
  std::map<Position, std::vector<Code>> clearings;
  SelectorPlan selector;

  [[nodiscard]] const TypedCode& code() const { return survey->typed.at(function).value(); }
  [[nodiscard]] std::optional<std::int16_t> spare_slot() const { return survey->spare_slots.at(function); }
  [[nodiscard]] AbstractState state_at_entry() const;
};

/// A point of the compiled function, and what holds there.
struct ProgramPoint {
  Position at = 0;
  AbstractState state;
};

/// What specialized code has taken from the snapshots.
struct Reliance {
  using Lookup = std::pair<Position, const SnapshotModel*>;

  /// The lookups that are answered because their key is a constant, and those that a probe answers.
  std::set<Lookup> known_keys;
  std::set<Lookup> probed;
  /// The lookups whose results are taken to have the uniform fields, and the maps of which such a field is folded.
  std::set<Lookup> assumed_uniform;
  /// The lookups that several maps reach, and at which the selector tells them apart.
  std::set<Position> selected;
  std::set<const SnapshotModel*> uniform;
  /// The instructions that are replaced or left out.
  std::set<Position> folded_loads;
  std::set<Position> decided_branches;

  [[nodiscard]] bool answers(Lookup lookup) const { return known_keys.contains(lookup) || probed.contains(lookup); }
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

/// Adds what `keys` says of a key that lies at an offset from r10.
void assume_key(AbstractState& state, std::int16_t key_in_frame, const KeyClass& keys, std::uint32_t outer_key_size);

/// What may become of the result of a lookup for these keys. Branches on their bytes go only one way.
std::set<MapAccess> accesses_for_keys(const ObjectSurvey& survey, const MapUse& use, const AccessSite& lookup,
                                      const LookupArguments& arguments, const KeyClass& keys);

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
