#include <gmock/gmock.h>

#include <cstring>

#include "bpf/assembly.h"
#include "kernel/raw_program.h"
#include "support/error.h"
#include "support/interpreter.h"
#include "support/seeded.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::array<std::int64_t, 10> kAtomicOperations{0x00, 0x01, 0x40, 0x41, 0x50, 0x51, 0xa0, 0xa1, 0xe1, 0xf1};
constexpr std::uint64_t kExitSlot = 0x95;

/// Each word is a slot: opcode, registers, offset and immediate from the lowest byte up.
Bytes bytes_of(const std::vector<std::uint64_t>& slots) {
  Bytes bytes(slots.size() * kSlotSize);
  if (!slots.empty()) std::memcpy(bytes.data(), slots.data(), bytes.size());
  return bytes;
}

std::string complaint_about(const Bytes& bytes) {
  const auto decoded = decode(bytes);
  return std::holds_alternative<Code>(decoded) ? "none" : std::get<Undecodable>(decoded).reason;
}

class Forms : public Seeded {
 protected:
  /// A jump goes to label 0.
  Insn any_insn() {
    for (;;) {
      if (const Insn insn = any_form(); is_valid(insn)) return insn;
    }
  }

 private:
  Insn any_form() {
    const Reg dst = any_register(kRegisterCount);
    const Reg src = any_register(kRegisterCount);
    const auto off = static_cast<std::int16_t>(edge_word());
    const auto imm = static_cast<std::int32_t>(edge_word());
    switch (random.below(16)) {
      case 0: return make_load_imm(dst, edge_word());
      case 1:
        return {
            .op = Op::Load, .sign_extends = random.one_in(2), .size = any_size(), .dst = dst, .src = src, .off = off};
      case 2: return make_store(any_size(), dst, off, any_operand(kRegisterCount));
      case 3: return make_atomic(random.pick(kAtomicOperations), any_width(), dst, off, src);
      case 4: return {.op = Op::LoadPacket, .size = any_size(), .src = random.one_in(2) ? src : kNoReg, .imm = imm};
      case 5: return {.op = Op::Cast, .dst = dst, .src = src, .imm = imm};
      case 6: return {.op = Op::Jump, .size = any_width()};
      case 7: return any_branch(kRegisterCount, 0);
      case 8: return {.op = random.one_in(2) ? Op::MayGoto : Op::Exit};
      case 9: return {.op = Op::Call, .callee = static_cast<Callee>(random.below(3)), .imm = imm};
      case 10: return {.op = Op::Call, .callee = Callee::Register, .dst = dst};
      default: return any_computation(kRegisterCount);
    }
  }
};

TEST_F(Forms, SurviveEncoding) {
  for (int round = 0; round < 20'000; ++round) {
    const Code code{make_label(0), any_insn(), make_jump(0)};
    const auto decoded = decode(encode(code));
    ASSERT_TRUE(std::holds_alternative<Code>(decoded) && std::get<Code>(decoded) == code) << to_text(code);
    ASSERT_TRUE(is_canonical(code[1])) << to_text(code[1]);
  }
}

TEST_F(Forms, SurviveText) {
  const Environment environment{.references = {{.name = "counters"}, {.name = "core:task.pid:size"}}};
  for (int round = 0; round < 20'000; ++round) {
    Insn insn = any_insn();
    insn.ref = random.below(3);
    if (insn.has_target()) insn.label = random.word();
    const std::string text = to_text(insn, environment);
    ASSERT_TRUE(parse_insn(text, environment) == insn) << text;
  }
}

TEST_F(Forms, WhateverDecodesEncodesToTheSameBytes) {
  int decodable = 0;
  for (int round = 0; round < 50'000; ++round) {
    Bytes bytes = encode(Code{make_label(0), any_insn(), make_exit()});
    bytes[random.below(bytes.size() - kSlotSize)] ^= 1 << random.below(8);
    const auto decoded = decode(bytes);
    if (!std::holds_alternative<Code>(decoded)) continue;
    ++decodable;
    ASSERT_EQ(encode(std::get<Code>(decoded)), bytes);
  }
  EXPECT_GT(decodable, 10'000);
}

TEST(Decoding, RefusesUnknownInstructions) {
  const std::vector<std::pair<std::uint64_t, const char*>> slots{{0x00, "an empty slot"},
                                                                 {0x0d, "gotox"},
                                                                 {0x0b'b7, "a move to r11"},
                                                                 {0x0a'b7, "a move to r10"},
                                                                 {0xb1'79, "a load through r11"},
                                                                 {0x0002'21'bf, "a move with an unknown offset"},
                                                                 {0x0020'21'bc, "a 32-bit move that extends 32 bits"},
                                                                 {0x21'99, "an 8-byte load that extends its sign"},
                                                                 {0x01'37, "a division by the immediate 0"},
                                                                 {0x00000040'0000'01'67, "a shift by 64"},
                                                                 {0x00000020'0000'01'64, "a 32-bit shift by 32"},
                                                                 {0x00000008'0000'01'dc, "a swap of 8 bits"},
                                                                 {0x00000100'0000'21'db, "a load-acquire"},
                                                                 {0x21'd3, "an atomic add of one byte"},
                                                                 {0x00000001'0000'21'0f, "a register and an immediate"},
                                                                 {0x0001'20'85, "a kfunc of a module"},
                                                                 {0x30'85, "an unknown kind of call"},
                                                                 {0x00000001'0000'00'95, "an exit with an immediate"}};
  for (const auto& [slot, what] : slots) {
    EXPECT_THAT(complaint_about(bytes_of({slot, kExitSlot})), HasSubstr("unknown instruction")) << what;
  }
}

TEST(Decoding, RefusesWhatIsNoFunction) {
  EXPECT_THAT(complaint_about({}), HasSubstr("its size"));
  EXPECT_THAT(complaint_about(Bytes(12)), HasSubstr("its size"));
  EXPECT_THAT(complaint_about(bytes_of({0xb7})), HasSubstr("runs past"));
  EXPECT_THAT(complaint_about(bytes_of({0x0001'00'05, kExitSlot})), HasSubstr("slot 0 jumps out"));
  EXPECT_THAT(complaint_about(bytes_of({0xfffe'00'05, kExitSlot})), HasSubstr("slot 0 jumps out"));
  EXPECT_THAT(complaint_about(bytes_of({0x0001'00'15, 0x18, 0, kExitSlot})),
              HasSubstr("does not jump to an instruction"));
  EXPECT_THAT(complaint_about(bytes_of({kExitSlot, 0x18})), HasSubstr("0x18 at slot 1"));
  EXPECT_THAT(complaint_about(bytes_of({0x11'18, 0, kExitSlot})), HasSubstr("0x18 at slot 0"));
}

TEST(Encoding, OnlyTheLongJumpPassesSixteenBits) {
  Code code(1 + 32'767, make_exit());
  code.front() = make_jump(1);
  code.insert(code.end(), {make_label(1), make_exit()});
  EXPECT_EQ(encoding_problem(code), std::nullopt);
  code.insert(code.begin() + 1, make_exit());
  EXPECT_EQ(encoding_problem(code), "slot 0 jumps too far");
  code.front().size = 4;
  EXPECT_EQ(encoding_problem(code), std::nullopt);
}

TEST(Parsing, SaysWhatItExpected) {
  const std::vector<std::pair<const char*, const char*>> lines{{"", "a register"},
                                                               {"r11 = 0", "a register from 0 to 10"},
                                                               {"r1 ? 2", "an operator"},
                                                               {"r1 = w2", "a number"},
                                                               {"r1 = 0x80000000", "a number from"},
                                                               {"r1 = 0x10000000000000000 ll", "a number"},
                                                               {"r1 = *(u8 *)(r2 + 32768)", "a number from"},
                                                               {"r1 = *(u12 *)(r2 + 0)", "8, 16, 32 or 64 bits"},
                                                               {"r1 = *(u24 *)(r2 + 0)", "a valid instruction"},
                                                               {"r1 = be16 r2", "the same register"},
                                                               {"r10 = 0", "a valid instruction"},
                                                               {"r1 /= 0", "a valid instruction"},
                                                               {"w1 <<= 32", "a valid instruction"},
                                                               {"if r1 ~ 2 goto L1", "a comparison"},
                                                               {"goto 4", "L<number>"},
                                                               {"lock sub *(u64 *)(r1 + 0), r2", "an atomic operation"},
                                                               {"r1 = 0 ll @nothing", "a symbol"},
                                                               {"exit now", "nothing more"}};
  for (const auto& line : lines) {
    EXPECT_THAT([&] { return parse_insn(line.first); }, ThrowsMessage<InputError>(HasSubstr(line.second)))
        << line.first;
  }
}

/// Runs a few lines on r0 to r2 and a stack slot, both in the kernel and in the interpreter. The values come from the
/// packet and go back into it, so the verifier knows none of them.
class AgainstKernel : public Seeded {
 protected:
  static constexpr Reg kUsed = 3;

  void SetUp() override {
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
    has_v4_ = RawProgram(RawType::Xdp, parse_code("r0 = 2; r0 s/= 1; exit")).verdict().loaded;
  }

  void compare(const Code& lines) {
    if (isa_level(lines) == 4 && !has_v4_) return;
    Code body = parse_code(R"(r0 = *(u64 *)(r6 + 24); *(u64 *)(r10 - 8) = r0
                              r0 = *(u64 *)(r6 + 0); r1 = *(u64 *)(r6 + 8); r2 = *(u64 *)(r6 + 16))");
    const auto append = [](Code& code, const Code& more) { code.insert(code.end(), more.begin(), more.end()); };
    append(body, lines);
    append(body, parse_code(R"(L1:; *(u64 *)(r6 + 0) = r0; *(u64 *)(r6 + 8) = r1; *(u64 *)(r6 + 16) = r2
                               r0 = *(u64 *)(r10 - 8); *(u64 *)(r6 + 24) = r0)"));
    Code whole = parse_code("r6 = *(u32 *)(r1 + 0); r7 = *(u32 *)(r1 + 4); r8 = r6; r8 += 32; if r8 > r7 goto L2");
    append(whole, body);
    append(whole, parse_code("L2:; r0 = 2; exit"));
    const RawProgram program(RawType::Xdp, whole);
    ASSERT_TRUE(program.verdict().loaded) << to_text(lines) << program.verdict().reason;

    for (int input = 0; input < 24; ++input) {
      std::vector<std::uint64_t> words;
      while (words.size() < 4) words.push_back(!words.empty() && random.one_in(4) ? random.pick(words) : edge_word());
      ASSERT_EQ(program.run({.packet = bytes_of(words)}).packet, bytes_of(interpreted(body, words)))
          << to_text(lines) << "on r0, r1, r2, stack = " << testing::PrintToString(words);
    }
  }

 private:
  static std::vector<std::uint64_t> interpreted(const Code& body, std::vector<std::uint64_t> words) {
    ProgramRunner machine;
    machine.set(kFramePointer, 0x1000);
    for (std::size_t i = 0; i < words.size(); ++i) machine.store(8 * i, 8, words[i]);
    for (auto insn = body.begin(); insn != body.end(); ++insn) {
      if (!execute(machine, *insn) && is_taken(machine, *insn) != 0) insn = std::ranges::find(body, make_label(1));
    }
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = machine.load(8 * i, 8);
    return words;
  }

  bool has_v4_ = false;
};

TEST_F(AgainstKernel, ArithmeticAndSwaps) {
  for (int round = 0; round < 800 && !HasFailure(); ++round) compare({any_computation(kUsed)});
}

TEST_F(AgainstKernel, Branches) {
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    compare({any_branch(kUsed, 1), make_alu(Alu::Xor, 8, 0, imm_operand(1))});
  }
}

TEST_F(AgainstKernel, Atomics) {
  for (const std::int64_t operation : kAtomicOperations) {
    for (const std::uint8_t size : {4, 8}) {
      for (Reg src = 0; src < kUsed; ++src) compare({make_atomic(operation, size, kFramePointer, -8, src)});
    }
  }
}

TEST_F(AgainstKernel, StoresAndLoads) {
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    Insn load = make_load(any_size(), any_register(kUsed), kFramePointer, -8);
    load.sign_extends = load.size < 8 && random.one_in(2);
    compare({make_store(any_size(), kFramePointer, -8, any_operand(kUsed)), load});
  }
}

}  // namespace
}  // namespace bpftrim
