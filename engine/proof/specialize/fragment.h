#pragma once

#include <bit>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "elf/file/byte_access.h"
#include "elf/link/additions.h"
#include "include/bpftrim/manifest.h"
#include "proof/specialize/snapshot_model.h"

// A fragment is new code that stands before a call of a map helper. It jumps only forwards, and ends by jumping to
// one of the labels below. Nothing that proposes one is trusted.

namespace bpftrim {

// What new code refers to, in every function.
constexpr RefId kTablesRef = kFirstAddedRef;
constexpr RefId kGuardRef = kFirstAddedRef + 1;
constexpr RefId kStateRef = kFirstAddedRef + 2;
constexpr RefId kSamplesRef = kFirstAddedRef + 3;

constexpr Insn make_address(Reg dst, RefId ref) { return {.op = Op::LoadImm, .dst = dst, .ref = ref}; }

/// The shortest way to set a register.
constexpr Insn make_constant(Reg dst, std::uint64_t value) {
  const auto number = static_cast<std::int64_t>(value);
  if (number == static_cast<std::int32_t>(number)) return make_alu(Alu::Mov, 8, dst, imm_operand(number));
  return value >> 32 == 0 ? make_alu(Alu::Mov, 4, dst, imm_operand(number)) : make_load_imm(dst, number);
}

/// Up to 8 bytes as a number.
inline std::uint64_t number_at(ByteView bytes, std::size_t offset, std::size_t size) {
  std::uint64_t number = 0;
  for (std::size_t i = offset + size; i-- > offset;) number = number << 8 | (i < bytes.size() ? bytes[i] : 0);
  return number;
}

/// The guards of the copied entries of a map that programs write. entry_guards.cpp explains them.
struct EntryGuards {
  /// Offsets in the state: of the first guard, and of the counts of insertions.
  std::uint32_t offset = 0;
  std::uint32_t counters = 0;
  /// The number of each entry's guard, by its key.
  std::map<Bytes, std::uint32_t> numbers;

  /// The bytes that they take, a power of two.
  [[nodiscard]] std::uint32_t size() const { return std::bit_ceil(numbers.size()) * sizeof(bpftrim_entry_guard); }
};

/// The inner LRU maps of one map have so many counts of insertions, by the low bits of their keys.
constexpr std::uint32_t kCountedInnerMaps = 256;

/// So many bytes before each copy of such an entry is its guard's offset from the first.
constexpr std::int16_t kGuardOffsetSize = sizeof(std::uint32_t);

/// The private sections as they grow. Nothing in them moves or changes.
class PrivateData {
 public:
  /// The tables start with room for the manifest, and the state with room for the site guards and the sample rates.
  PrivateData(std::uint32_t manifest_size, std::uint32_t marks_offset)
      : tables_(manifest_size), manifest_size_(manifest_size), marks_offset_(marks_offset) {}

  /// Where the bytes are in the tables, at a multiple of 8. Equal bytes are there once, at first aligned as asked.
  std::uint32_t intern(const Bytes& bytes, std::size_t alignment = 8) {
    const auto [entry, is_new] = interned_.try_emplace(bytes, (tables_.size() + alignment - 1) / alignment * alignment);
    if (is_new) {
      tables_.resize(entry->second);
      tables_.insert(tables_.end(), bytes.begin(), bytes.end());
    }
    return entry->second;
  }
  /// Whether these bytes of the tables will be in the result as they are now.
  [[nodiscard]] bool is_final(std::uint64_t offset, std::uint64_t size) const {
    return offset >= manifest_size_ && lies_within(offset, size, tables_.size());
  }
  /// Where they are in the state.
  std::uint32_t add_marks(std::uint32_t count) {
    return marks_offset_ + std::exchange(marks_size_, marks_size_ + count);
  }

  [[nodiscard]] bool has_layout_of(const PrivateData& other) const {
    return manifest_size_ == other.manifest_size_ && marks_offset_ == other.marks_offset_;
  }
  [[nodiscard]] const Bytes& tables() const { return tables_; }
  [[nodiscard]] std::uint32_t marks_offset() const { return marks_offset_; }
  [[nodiscard]] std::uint32_t marks_size() const { return marks_size_; }

  /// Null for a map that has only a site guard, or none.
  [[nodiscard]] const EntryGuards* guards_of(const SnapshotModel& model) const {
    const auto found = entry_guards.find(&model);
    return found == entry_guards.end() ? nullptr : &found->second;
  }

  /// They lie among the marks.
  std::map<const SnapshotModel*, EntryGuards> entry_guards;

 private:
  Bytes tables_;
  std::map<Bytes, std::uint32_t> interned_;
  std::uint32_t manifest_size_;
  std::uint32_t marks_offset_;
  std::uint32_t marks_size_ = 0;
};

namespace leave {
/// To whatever follows.
constexpr Label kNext = 1U << 30;
/// To the lookup in the map itself.
constexpr Label kReal = kNext + 1;
/// Past the lookup: there is no entry.
constexpr Label kNull = kNext + 2;
/// Past the lookup, with r0 pointing at a copy of the value.
constexpr Label kFound = kNext + 3;
/// Past the lookup. Exit `kFirstEntry + i` gives the value `Probe::entries[i]`.
constexpr Label kFirstEntry = kNext + 4;
}  // namespace leave

/// A hash table in the tables. Each row starts with its key.
struct ProbeRows {
  std::uint32_t offset = 0;
  /// A power of two.
  std::uint32_t stride = 0;
  std::uint32_t count = 0;
  /// The bits that all keys share, which the code has as constants.
  KeyClass fixed;
};

/// A fragment that sorts keys, with its certificate: it looks only at the bits in `mask`, and sends all keys to
/// `otherwise` but those in `keys` or in `rows`.
struct ProbeStage {
  Code code;
  Bytes mask;
  Label otherwise = leave::kNext;
  std::vector<Bytes> keys;
  std::optional<ProbeRows> rows;
};

/// What stands in for a lookup.
struct Probe {
  /// For an LPM table: the only keys that it answers are of this length.
  std::uint32_t prefix_length = 0;
  std::vector<ProbeStage> stages;
  /// Where the keys go that pass all stages.
  Label last = leave::kReal;
  /// Offsets in the tables.
  std::vector<std::uint32_t> entries;
};

/// A function has four spare slots or none. They lie below all that it stores to, and go by the first one's offset.
constexpr int kSpareSlots = 4;
constexpr std::int16_t second_slot(std::int16_t spare) { return static_cast<std::int16_t>(spare - 8); }
/// The last two say which map a pointer is. See selector.cpp.
constexpr std::int16_t selector_slot(std::int16_t spare) { return static_cast<std::int16_t>(spare - 16); }
constexpr std::int16_t inner_slot(std::int16_t spare) { return static_cast<std::int16_t>(spare - 24); }

/// Where the arguments of a call for a map are, so that a fragment can read the key and set them up again.
struct LookupArguments {
  /// `kNoRef` if several maps may reach the call.
  RefId map = kNoRef;
  /// Of what r2 points to.
  std::uint32_t key_size = 0;
  /// From r10.
  std::optional<std::int16_t> key_in_frame;
  std::optional<std::int16_t> spare_slot;
  /// For an inner map: so many bytes of the selector come before that key.
  std::uint32_t outer_key_size = 0;
  /// The key lies where no other thread can change it between two reads.
  bool is_key_private = false;
  bool operator==(const LookupArguments&) const = default;
};

}  // namespace bpftrim
