#pragma once

#include <array>
#include <vector>

#include "analysis/values/verifier_scalar.h"
#include "bpf/types.h"

namespace bpftrim {

enum class Nature : std::uint8_t {
  Number,
  /// `Value::number` describes the offset from the start of its region. A map value pointer may still be null.
  Pointer,
  /// A number or a pointer. `Value::number` describes the word itself.
  Either,
};

/// What a comparison with zero has shown of a pointer.
enum class Nullness : std::uint8_t { Unknown, Null, NotNull };

/// What ties copies of a number together for a verifier, which then learns of all what it learns of one.
struct Link {
  /// Zero if it is tied to no other.
  std::uint32_t name = 0;
  /// What has been added since the copy.
  std::int32_t offset = 0;

  bool operator==(const Link&) const = default;
};

inline std::uint32_t link_named(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32) | 1; }

struct Value {
  Number number;
  /// The word is some unknown named `id`, plus `delta`.
  std::uint64_t id = 0;
  std::uint64_t delta = 0;
  Nature nature = Nature::Number;
  Nullness nullness = Nullness::Unknown;
  /// Whether this very copy of a packet pointer may have been found beyond the end. A verifier then forgets its range.
  bool is_past_end = false;
  /// Whether a verifier may know more of it on one path than on all together.
  bool depends_on_path = false;
  // These two are kept only in the model of a verifier.
  LowBounds low;
  Link link;

  bool operator==(const Value&) const = default;
  [[nodiscard]] Scalar scalar() const { return {number, low}; }
  void set(const Scalar& known) {
    number = known.number;
    low = known.low;
  }
  [[nodiscard]] bool is_constant() const { return nature != Nature::Pointer && number.is_constant(); }
  /// Whether it is the number zero to a verifier. A kernel pointer that was found to be zero is still a pointer.
  [[nodiscard]] bool is_zero() const {
    return nullness == Nullness::Null || (nature == Nature::Number && is_constant() && number.umin == 0);
  }
  [[nodiscard]] bool is_identical(const Value& other) const { return id == other.id && delta == other.delta; }
  /// Whether the two are surely the same word.
  [[nodiscard]] bool equals(const Value& other) const {
    return is_identical(other) || (is_constant() && other.is_constant() && number == other.number);
  }
};

/// A value that one store left on the stack, whole.
struct Cell {
  Place place;
  Value value;
  bool operator==(const Cell&) const = default;
};

/// The abstract state: what is known of the registers and the stack at one program point.
struct State {
  std::array<Value, kRegisterCount> regs;
  std::array<KnownBits, kStackSlots> slots;
  /// In order, and not overlapping.
  std::vector<Cell> cells;
  /// In a subprogram, the copies of its arguments that the caller may hold. A verifier passes on to them what it
  /// learns.
  std::vector<Value> callers_copies;
  /// A bit for each slot that a verifier may take for a spilled register.
  std::uint64_t spills = 0;

  bool operator==(const State&) const = default;
  static State at_entry(const Environment& environment);

  /// Stack bytes that are not exactly one cell get an `id` that no other value has.
  [[nodiscard]] Value read(Place place) const;
  void forget(int begin, int size);
  /// Records the bits of stack bytes that lie within one slot.
  void set_bits(Place place, KnownBits bits);
  void add_cell(const Cell& cell);

  template <class Visit>
  void for_each_value(Visit visit) {
    for (Value& value : regs) visit(value);
    for (Cell& cell : cells) visit(cell.value);
    for (Value& value : callers_copies) visit(value);
  }

  /// What holds in both states. Every value is named anew from `salt`, so that no name outlives a round of a loop.
  [[nodiscard]] State join(const State& other, std::uint64_t salt, bool widens) const;
};

Nature nature_of(Type type);

}  // namespace bpftrim
