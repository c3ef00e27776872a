#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "analysis/verifier/walk/scalar_table.h"
#include "analysis/verifier/walk/walk.h"

namespace bpftrim {

/// A bit for each of `WalkedPath::places`. Few states have more places, and those share bits.
using PlaceSet = std::bitset<128>;
/// Among the sources of a number, this says that a verifier cannot trace it, and so relies on every number.
constexpr std::size_t kUntraceable = 127;
constexpr std::size_t bit_of_place(std::size_t place) { return place < kUntraceable ? place : place % kUntraceable; }

/// What a verifier holds of a register or a stack slot on one path.
struct PathValue {
  enum class Kind : std::uint8_t { Unset, Number, Stack, Context, Map, Value, Packet, PacketEnd, Function, Other };

  /// The places of the last checkpoint that the value was computed from.
  PlaceSet sources;
  /// The number, or the part of a pointer's offset that varies.
  ScalarId scalar = ScalarTable::kZero;
  /// Copies of a number, of a pointer that may be null, and packet pointers with the same varying part share one.
  std::uint32_t id = 0;
  /// The constant part of a pointer's offset, or what was added to a number since it was copied.
  std::int32_t offset = 0;
  /// The index of the map, the frame or the line that it points to, or the checked bytes of the packet. A packet
  /// pointer that was found at or beyond the end has `kAtEnd` or `kBeyondEnd`.
  std::int32_t target = 0;
  Kind kind = Kind::Unset;
  bool may_be_null = false;
  /// Before 6.8, a zero that is read from the stack counts as precise until the next checkpoint. So does all that is
  /// then added to it.
  bool is_born_precise = false;
  /// For a slot: how many of its first bytes hold the value, and a bit for each other byte that is zero.
  std::uint8_t spilled = 0;
  std::uint8_t zeros = 0;

  static constexpr std::int32_t kAtEnd = -1;
  static constexpr std::int32_t kBeyondEnd = -2;

  static PathValue number(ScalarId scalar) { return {.scalar = scalar, .kind = Kind::Number}; }
  [[nodiscard]] bool is_number() const { return kind == Kind::Number; }
  [[nodiscard]] bool is_same_as(const PathValue& other) const {
    return scalar == other.scalar && kind == other.kind && offset == other.offset && target == other.target &&
           id == other.id && spilled == other.spilled && zeros == other.zeros;
  }
};

struct PathFrame {
  /// The place of its r0. Its other registers follow, and then its slots from the top down.
  std::uint32_t first_place = 0;
  std::uint32_t slots = 0;
  /// The line that called it.
  std::uint32_t call = 0;
  bool operator==(const PathFrame&) const = default;
};

/// What a stretch of a path, or all paths from a checkpoint, have needed of the places at its start.
struct PlaceNeeds {
  PlaceSet read;
  /// The numbers whose bounds mattered.
  PlaceSet precise;

  void add(const PlaceNeeds& other) {
    read |= other.read;
    precise |= other.precise;
  }
};

struct WalkedPath {
  std::uint32_t line = 0;
  std::vector<PathValue> places;
  std::vector<PathFrame> frames;
  /// The slots below the deepest that the path has touched. A verifier has no record of them, and so keeps no marks.
  PlaceSet unallocated;
  // These three count from the last checkpoint.
  PlaceSet written;
  PlaceNeeds needs;
  /// The entries of the verifier's own record of the path.
  int history = 0;

  void note_read(std::size_t place) {
    if (!written[bit_of_place(place)]) needs.read[bit_of_place(place)] = true;
  }
  void rely_on(const PathValue& value) {
    if (value.is_number()) needs.precise |= value.sources;
  }
};

/// A place that some path from a checkpoint has read.
struct LivePlace {
  PathValue value;
  std::uint32_t place = 0;
  bool is_precise = false;
};

/// Holds the places of one state against those of an earlier one, as the kernel's `regsafe` and `stacksafe` do.
class PlaceComparison {
 public:
  PlaceComparison(const ScalarTable& scalars, KernelVersion kernel)
      : scalars_(scalars), compares_links_(kernel >= KernelVersion{6, 8}) {}

  /// Before each pair of states.
  void restart() { ids_.clear(); }
  /// Why the paths that were safe with the old value might not be with the new.
  std::optional<Obstacle::Cause> obstacle(const LivePlace& old, const PathValue& now);

 private:
  bool pairs_ids(std::uint32_t old, std::uint32_t now);
  [[nodiscard]] bool covers_number(const PathValue& old, const PathValue& now);
  [[nodiscard]] bool covers_pointer(const PathValue& old, const PathValue& now);

  const ScalarTable& scalars_;
  bool compares_links_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ids_;
};

}  // namespace bpftrim
