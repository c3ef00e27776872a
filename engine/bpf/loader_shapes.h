#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bpf/environment.h"
#include "bpf/insn.h"
#include "bpf/typed_code.h"

// Some applications configure an object by searching its bytes for a constant, and overwriting that:
//
//   r1 = 0x54524f50        "PORT", which becomes the real port before the object is loaded
//
// No relocation marks it, and a compiler may put it into a move, a store, a compare or any other operation. So an
// immediate that looks the part is opaque: its value is unknown, and its instruction keeps its form.
//
// From Linux 6.12 on, the verifier inlines some calls and then deletes the spills around them:
//
//   *(u64 *)(r10 - 8) = r1
//   call 8
//   r1 = *(u64 *)(r10 - 8)
//
// It goes by the form alone, which ordinary code may have by chance. It keeps the spills if another load or store uses
// their slots or deeper ones. But released kernels overlook a helper that reads such a slot, a jump into the form, and
// a load beside forms of different lengths. The reader then gets whatever the kernel's stack held.

namespace bpftrim {

/// Four printable characters, or a well-known word in hexadecimal letters.
constexpr bool is_placeholder_word(std::uint32_t word) {
  constexpr std::array<std::uint32_t, 5> kWords{0xdeadbeef, 0xdeadc0de, 0xdeadcafe, 0xcafebabe, 0xfeedface};
  const auto is_printable = [word](int shift) {
    return (word >> shift & 0xff) >= ' ' && (word >> shift & 0xff) <= '~';
  };
  return std::ranges::all_of(std::array{0, 8, 16, 24}, is_printable) || std::ranges::count(kWords, word) > 0;
}

constexpr bool is_placeholder(const Insn& insn) {
  if (insn.ref != kNoRef) return false;
  if (insn.op == Op::LoadImm) {
    const auto high = static_cast<std::uint32_t>(insn.imm >> 32);
    return is_placeholder_word(insn.imm) && (high == 0 || is_placeholder_word(high));
  }
  const bool takes_word = insn.op == Op::Alu || insn.op == Op::Branch || (insn.op == Op::Store && insn.size >= 4);
  return takes_word && insn.src == kNoReg && is_placeholder_word(insn.imm);
}

/// Whether a loader or an application may change the instruction before it runs.
constexpr bool may_be_patched(const Insn& insn) { return insn.ref != kNoRef || is_placeholder(insn); }

/// A call between spills and fills of r0 to r5 that a kernel may inline.
struct FastCall {
  Position first_spill = 0;
  Position last_fill = 0;
  int spills = 0;
  /// Whether a label lies between its lines.
  bool is_entered = false;
};

std::optional<FastCall> fast_call_at(CodeView code, Position at, const Environment& environment);

/// The kernel then wants the slots of the spills for nothing else.
bool has_fast_call(const TypedCode& code);

/// Whether something besides their fills is seen to need the spills.
bool reads_fast_spills(const TypedCode& code);

/// Whether a kernel might delete spills that `after` needs, where it kept those of `before`.
bool endangers_spills(const TypedCode& before, const TypedCode& after);

/// Puts a jump and its label behind a call, so that no kernel takes it for a fast one.
void part_from_fills(Code& code, Position call);

/// A run of instructions that a loader or the kernel recognizes by its form:
///
/// - a static tail call, `r2 = map; r3 = slot; call 12`. Cilium deletes the programs for which it finds none.
/// - a branch straight on a global, from which Cilium predicts what code its configuration leaves dead.
/// - a call between spills and fills of r0 to r5, which the kernel removes when it inlines the helper.
/// - a call of each function, even where it never runs. Loaders leave out a function that nothing calls, and then no
///   extension can replace it and no tracer can attach to it.
/// - a call that may change the packet, without which no extension of the function may make one.
///
/// A step must keep them all, but may let one of the first two kinds stand for several that are equal.
struct LoaderShape {
  enum class Kind : std::uint8_t { StaticTailCall, BranchOnGlobal, FastCall, LastCall, LastPacketChange };
  Kind kind = Kind::StaticTailCall;
  RefId ref = kNoRef;
  /// The slot of a tail call, the offset of a global, or the number of spills.
  std::int64_t number = 0;
  /// In bytes, of the slot's move or the global's load.
  std::uint8_t size = 0;

  auto operator<=>(const LoaderShape&) const = default;
  [[nodiscard]] std::string describe(const Environment& environment) const;
};

/// The shape of a branch on a global, with the lines that load its address and its value.
struct GlobalTest {
  LoaderShape shape;
  Position address = 0;
  Position load = 0;
};

// Each takes the last line of the shape.
std::optional<LoaderShape> static_tail_call(CodeView code, Position at);
std::optional<GlobalTest> branch_on_global(CodeView code, Position at, const Environment& environment);

/// In sorted order.
std::vector<LoaderShape> loader_shapes(CodeView code, const Environment& environment);

}  // namespace bpftrim
