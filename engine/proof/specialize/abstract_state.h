#pragma once

#include <map>

#include "bpf/types.h"

namespace bpftrim {

struct SnapshotModel;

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
  const SnapshotModel* premise = nullptr;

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

}  // namespace bpftrim
