#pragma once

#include <optional>
#include <vector>

#include "proof/splice/hook_rules.h"
#include "proof/splice/tail_graph.h"

namespace bpftrim {

/// What a spliced function must behave as.
struct SpliceGoal {
  /// Of the function in the result.
  std::string name;
  /// The functions that run one after the other. Without a `rule` there is one.
  std::vector<std::size_t> members;
  std::optional<HookRule> rule;
  EmptyCalls empty_calls = EmptyCalls::Free;
  bool assumes_depth = false;
  /// As in `LiveFusion`. The tag is zero if there is no guard.
  std::uint16_t guard_tag = 0;
  bool guards_slots = false;
  bool operator==(const SpliceGoal&) const = default;
};

/// A copy of a function, on behalf of one member.
struct Piece {
  std::size_t function = 0;
  std::size_t member = 0;
  bool operator==(const Piece&) const = default;
};

/// An instruction of a piece.
struct PiecePoint {
  std::size_t piece = 0;
  Position at = 0;
  bool operator==(const PiecePoint&) const = default;
};

/// One function made of several, with the certificate that the checker needs.
struct Splice {
  Code code;
  std::vector<Piece> pieces;
  /// For each line, the instruction that it stands for. An exit, or a tail call that is replaced, is stood for by a
  /// label. All other lines are glue.
  std::vector<std::optional<PiecePoint>> points;

  /// The pieces' frames lie this many bytes lower. The glue has the bytes above them.
  int frame_shift = 0;
  /// Where the glue keeps its state: each in one of r6 to r9, or in 8 of those bytes.
  std::optional<Place> context;
  /// The chain's verdict, with bit 1 inverted if that is a flag.
  std::optional<Place> verdict;
  /// How many tail calls the running member has made.
  std::optional<Place> counter;
  /// One more such place, which neither the pieces nor the glue use.
  std::optional<Place> spare;
  /// For each member, whether it keeps that count.
  std::vector<bool> counts;
};

/// A splice after jump threading, without the branches that earlier ones decide.
struct Shortened {
  Code code;
  /// For each line, the line of the old code that it stands for. The others are labels, jumps, and stores of the
  /// packet's start into the spare place.
  std::vector<std::optional<Position>> lines;
  /// How many branches on the packet or the context are gone.
  int checks_removed = 0;
  /// Whether that took the spare place. A verifier knows how much of a packet may be read only of the pointers that
  /// were there when it was checked, so later members get the first one's.
  bool needs_spare = false;
};

constexpr std::int16_t frame_offset(Place place) { return static_cast<std::int16_t>(place.begin - kStackSize); }

inline Insn make_save(Place place, Reg reg) {
  return place.is_register() ? make_copy(place.reg, reg)
                             : make_store(8, kFramePointer, frame_offset(place), reg_operand(reg));
}

inline Insn make_restore(Reg reg, Place place) {
  return place.is_register() ? make_copy(reg, place.reg) : make_load(8, reg, kFramePointer, frame_offset(place));
}

}  // namespace bpftrim
