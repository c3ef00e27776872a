#pragma once

#include <optional>

#include "bpf/typed_code.h"
#include "proof/step/step.h"

// Which calls the checker knows to repeat an earlier lookup. Proposers ask the same questions.

namespace bpftrim {

/// A step of this name may leave out such calls, if `Rules::merge_entries` allows it.
constexpr std::string_view kSameEntryStep = "call-same-entry";

/// A map, and the bytes of the frame that a helper may take for its key.
struct EntryName {
  RefId map = kNoRef;
  int begin = 0;
  int size = 0;
  bool operator==(const EntryName&) const = default;

  /// That `place` holds what a lookup of it would give.
  [[nodiscard]] Fact held_in(Place place) const {
    return {Fact::Kind::Entry, place, Place::on_stack(begin, 1), map, static_cast<std::uint64_t>(size)};
  }
};

/// Of a lookup or an update in a map of plain values, if the types tell.
std::optional<EntryName> entry_named_by(const Insn& call, const TypeState& types, const Environment& environment);

/// Whether a lookup may give something else after this line than before it.
bool may_change_entries(const Insn& insn);

/// Whether nothing in the program could tell that the update at `at` is missing, if its value is the one that its key
/// has. `types` are those before it.
bool may_skip_write_back(const TypedCode& code, Position at, const TypeState& types);

}  // namespace bpftrim
