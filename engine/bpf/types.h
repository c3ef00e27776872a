#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "bpf/environment.h"
#include "bpf/insn.h"

// The same load means different things through different pointers: the stack and the packet are the program's own,
// a map value is shared with other threads, and the context is not memory at all. So the kinds of pointers are part
// of the semantics. These are the typing rules, which the checker trusts. They rest on the original being memory-safe:
// it dereferences no number, and a pointer plus a number stays in the pointer's region.

namespace bpftrim {

/// What a value may be.
using Kinds = std::uint8_t;
namespace kind {
constexpr Kinds kNumber = 1;
/// The frame pointer, or anything computed from it.
constexpr Kinds kStack = 2;
constexpr Kinds kPacket = 4;
constexpr Kinds kContext = 8;
/// A map value or a global.
constexpr Kinds kShared = 16;
constexpr Kinds kMap = 32;
/// A pointer to anything else, or of unknown descent. It may alias the packet, shared memory, and an escaped stack.
constexpr Kinds kForeign = 64;
/// A register that has not been written.
constexpr Kinds kUnset = 128;
constexpr Kinds kPointers = kStack | kPacket | kContext | kShared | kMap | kForeign;
/// What comes from a caller or a callee.
constexpr Kinds kAnything = kNumber | kContext | kForeign;
}  // namespace kind

struct Type {
  Kinds kinds = kind::kNumber;
  /// Whether `value` holds the number, the offset from the frame pointer, or the map's RefId. Of a foreign
  /// pointer, it marks the result of a kernel cast.
  bool exact = false;
  std::int32_t value = 0;
  /// Something may have been added to it, if it is the context. No verifier accepts an access through that.
  bool is_moved = false;

  bool operator==(const Type&) const = default;
  [[nodiscard]] bool may_be(Kinds any) const { return (kinds & any) != 0; }
  [[nodiscard]] bool is_exact(Kinds only) const { return exact && kinds == only; }
};

/// Byte i lies at r10 - 512 + i.
using StackSet = std::bitset<kStackSize>;
constexpr int kStackSlots = kStackSize / 8;
/// The frame pointer is a multiple of this.
constexpr int kFrameAlignment = 8;
StackSet stack_bytes(int begin, int size);

/// A register, or up to 8 bytes of the stack read as a number.
struct Place {
  Reg reg = kNoReg;
  /// An index into the frame, as in `StackSet`.
  std::int16_t begin = 0;
  std::uint8_t size = 8;

  auto operator<=>(const Place&) const = default;
  [[nodiscard]] bool is_register() const { return reg != kNoReg; }
  [[nodiscard]] StackSet bytes() const { return stack_bytes(begin, is_register() ? 0 : size); }
  static Place on_stack(int begin, int size) {
    return {kNoReg, static_cast<std::int16_t>(begin), static_cast<std::uint8_t>(size)};
  }
};

/// Whether two places on the stack share a byte.
constexpr bool overlap(Place a, Place b) { return a.begin < b.begin + b.size && b.begin < a.begin + a.size; }

struct TypeState {
  std::array<Type, kRegisterCount> regs;
  std::array<Type, kStackSlots> slots;
  /// The stack bytes that may not have been written.
  StackSet unset;
  /// The stack bytes that a store or a call may have written.
  StackSet stored;
  /// A bit for each slot that a verifier may hold as a spilled register.
  std::uint64_t spilled = 0;
  /// Whether an address in this frame has gone where types cannot follow it.
  bool escaped = false;

  bool operator==(const TypeState&) const = default;
  static TypeState at_entry(const Environment& environment);
  /// Widens this state to cover `other` too, and says whether that changed it.
  bool join(const TypeState& other);
};

/// The memory that an instruction accesses.
enum class Space : std::uint8_t { None, Stack, Packet, Context, Shared, Unknown };

/// Stack bytes that an instruction uses.
struct StackSpan {
  enum class Use : std::uint8_t { Read, Overwrite, Update };
  Use use = Use::Read;
  /// It may use any of these bytes, and not surely all.
  bool vague = false;
  std::int16_t begin = 0;
  std::int16_t size = 0;
  /// A vague read that no prototype calls for. It keeps the stores to these bytes as they were compiled.
  bool is_precaution = false;

  bool operator==(const StackSpan&) const = default;
  [[nodiscard]] StackSet bytes() const { return stack_bytes(begin, size); }
};

/// What an instruction touches, given the types before it.
struct Footprint {
  /// `Space::Stack` only for a plain load or store at a known offset. Calls and patched accesses are `Unknown`.
  Space space = Space::None;
  /// The registers that it reads, with arguments and return values.
  RegSet registers = 0;
  /// Those of them that may hold an offset or a size which is no constant, and so one that a verifier must bound.
  RegSet bounded = 0;
  bool leaks_frame = false;
  /// It is an access in a subprogram, through a pointer that may lead into the frame of a caller.
  bool may_reach_caller = false;
  /// It adds to what may be a pointer, or subtracts from it.
  bool moves_pointer = false;
  /// The kernel may turn this 4-byte access into code that sets or reads all 64 bits of its register.
  bool is_wide = false;
  /// It is an access to the context whose offset does not tell the field.
  bool has_moved_context = false;
  std::uint8_t span_count = 0;
  std::array<StackSpan, 6> span_storage{};

  bool operator==(const Footprint&) const = default;
  [[nodiscard]] std::span<const StackSpan> spans() const { return {span_storage.data(), span_count}; }
  /// The bytes of an access whose space is `Space::Stack`.
  [[nodiscard]] Place place() const { return Place::on_stack(span_storage[0].begin, span_storage[0].size); }
  /// Whether this is surely right of an instruction of which `other` is: it claims the same, or less.
  [[nodiscard]] bool follows_from(const Footprint& other) const;
};

Footprint footprint_of(const Insn& insn, const TypeState& types, const Environment& environment);

/// Turns the types before an instruction into those after it.
void advance(TypeState& types, const Insn& insn, const Footprint& footprint, const Environment& environment);

/// No packet lies in the last 4 GiB of the address space, so that a bounds check does not wrap around.
constexpr std::uint64_t kHighestPacketAddress = ~std::uint64_t{0} << 32;
constexpr std::uint64_t kLowestPacketAddress = 4096;

/// Whether it loads the address of a map, a global or an undefined symbol, which is the same each time.
bool loads_address(const Insn& insn, const Environment& environment);

/// Whether a load surely gives the start or the end of the packet or its metadata.
bool loads_packet_pointer(const Insn& load, const Footprint& footprint, Hook hook);

/// Where the context of XDP or of a socket buffer has the packet's start and its end.
struct PacketFields {
  int start = 0;
  int end = 0;
};
PacketFields packet_fields_of(Hook hook);

/// Whether a 4-byte load may be of one of the context's packet pointers, which the kernel widens to 8 bytes.
bool may_load_packet_pointer(const Insn& load, Type base, Hook hook);

}  // namespace bpftrim
