#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <iostream>

#include "bpf/encoding.h"
#include "bpf/semantics.h"
#include "support/random.h"

namespace bpftrim {

/// A test on random inputs. They are the same on every run, unless BPFTRIM_SEED names another seed.
class Seeded : public testing::Test {
 protected:
  static std::uint64_t seed() {
    const char* chosen = std::getenv("BPFTRIM_SEED");
    return chosen == nullptr ? 1 : std::strtoull(chosen, nullptr, 0);
  }
  static void SetUpTestSuite() { std::cout << "BPFTRIM_SEED=" << seed() << '\n'; }

  /// Mostly at or next to a place where arithmetic of some width wraps around.
  std::uint64_t edge_word() {
    if (random.one_in(5)) return random.word() >> (random.one_in(2) ? 0 : random.below(64));
    const std::uint64_t power = random.one_in(4) ? 0 : std::uint64_t{1} << random.pick(kEdgeBits);
    return (random.one_in(3) ? -power : power) + random.below(3) - 1;
  }

  /// Less than `count`.
  Reg any_register(Reg count) { return random.below(count); }
  std::uint8_t any_width() { return random.one_in(2) ? 4 : 8; }
  std::uint8_t any_size() { return 1 << random.below(4); }
  Operand any_operand(Reg count) {
    return random.one_in(2) ? reg_operand(any_register(count)) : imm_operand(edge_word());
  }

  /// A valid `Op::Alu` or `Op::Swap` on the first `count` registers.
  Insn any_computation(Reg count) {
    for (;;) {
      const auto alu = static_cast<Alu>(random.below(static_cast<int>(Alu::MovSx32) + 1));
      Insn insn = make_alu(alu, any_width(), any_register(count), alu == Alu::Neg ? Operand{} : any_operand(count));
      if (is_shift(alu)) insn.imm &= 63;
      if (random.one_in(10)) insn = make_swap(static_cast<ByteOrder>(random.below(3)), any_size(), insn.dst);
      if (is_valid(insn)) return insn;
    }
  }

  Insn any_branch(Reg count, Label label) {
    const auto cond = static_cast<Cond>(random.below(static_cast<int>(Cond::Set) + 1));
    return make_branch(cond, any_width(), any_register(count), any_operand(count), label);
  }

  Prim any_prim() { return static_cast<Prim>(random.below(static_cast<int>(Prim::SLt) + 1)); }

  Random random{seed()};

 private:
  static constexpr std::array kEdgeBits{0, 5, 6, 7, 8, 15, 16, 31, 32, 63};
};

}  // namespace bpftrim
