#pragma once

#include <array>
#include <vector>

#include "bpf/types.h"
#include "smt/terms.h"

namespace bpftrim {

/// Names for unknown words. The old and the new code get the same term for the same name.
namespace unknown {
enum class Family : std::uint8_t {
  Register,
  Slot,
  DifferingRegister,
  DifferingSlot,
  Result,
  ResultSlot,
  Address,
  ShiftMask,
  Frozen,
  // Those of call_models.cpp.
  PacketBound,
  FixedAnswer,
  ArrayValue,
  Unseen,
  // Those of kernel_reads.cpp.
  KernelWord,
  KernelError,
  CastTag,
  Relocated,
};
constexpr std::uint64_t name(Family family, std::uint64_t index, std::uint64_t event = 0) {
  return event << 16 | static_cast<std::uint64_t>(family) << 8 | index;
}
}  // namespace unknown

/// One byte of a word. Keeping the word lets a reload of a stored value be that very term.
struct ByteOf {
  Term word{};
  std::uint8_t index = 0;
  bool operator==(const ByteOf&) const = default;
};

/// The frame. Addresses in it are always known, so it is a row of named bytes.
class SymbolicStack {
 public:
  /// Gives the bytes of one slot that are in `which` the matching bytes of `word`.
  void set_slot(int slot, Term word, const StackSet& which);
  void store(int begin, int size, Term value);
  Term load(Terms& terms, int begin, int size) const;
  /// The bytes whose terms are not the very same.
  [[nodiscard]] StackSet differences(const SymbolicStack& other) const;

 private:
  std::array<ByteOf, kStackSize> bytes_;
};

/// The packet or shared memory, between two events that may read and write all of it. Addresses are terms, and any
/// two may be the same.
class SymbolicMemory {
 public:
  /// `name` stands for the contents at the start.
  explicit SymbolicMemory(std::uint64_t name = 0) : name_(name) {}

  Term load(Terms& terms, Term address, int size);
  void store(Terms& terms, Term address, int size, Term value);

  /// Holds if `mine` ends with the same contents as `original`, writes only bytes that it writes, and reads only bytes
  /// that it reads or writes. That keeps every access within bounds.
  static Term refines(Terms& terms, const SymbolicMemory& mine, const SymbolicMemory& original);

 private:
  struct Write {
    Term address;
    Term byte;
    bool operator==(const Write&) const = default;
  };

  Term byte_at(Terms& terms, Term address) const;

  std::uint64_t name_;
  std::vector<Write> writes_;
  std::vector<Term> reads_;
};

}  // namespace bpftrim
