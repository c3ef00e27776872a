#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "bpf/insn.h"

// Some applications configure an object by searching its bytes for a constant, and overwriting that:
//
//   r1 = 0x54524f50        "PORT", which becomes the real port before the object is loaded
//
// No relocation marks it, and a compiler may put it into a move, a store, a compare or any other operation. So an
// immediate that looks the part is opaque: its value is unknown, and its instruction keeps its form.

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

}  // namespace bpftrim
