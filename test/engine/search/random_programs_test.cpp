// Optimizes random programs, and runs them beside their originals in the kernel. BPFTRIM_RANDOM_PROGRAMS sets how many.

#include <gtest/gtest.h>

#include <cstdlib>

#include "isa/encoding.h"
#include "kernel/raw_program.h"
#include "search/fixture.h"
#include "support/random.h"

namespace bpftrim {
namespace {

constexpr int kPacketSize = 64;

// Writes XDP programs in the habits of a compiler. r9 is the packet, r8 a second pointer into it, r7 counts a loop, and
// the lower registers hold numbers.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  Code program() {
    emit(
        "r2 = *(u32 *)(r1 + 4); r9 = *(u32 *)(r1 + 0); r0 = 0; r3 = r9; r3 += 64; if r3 > r2 goto L0; r8 = r9; r8 += "
        "16");
    emit("*(u64 *)(r10 - 32) = r2");
    for (Reg reg = 0; reg < 7; ++reg) code_.push_back(make_load(8 >> random_.below(4), reg, 9, 6 + 8 * reg));
    for (int slot = 1; slot <= 3; ++slot)
      code_.push_back(make_store(8, kFramePointer, -8 * slot, reg_operand(number())));
    statements(10 + random_.below(25), 0);
    for (int slot = 0; slot < 3; ++slot)
      code_.push_back(make_store(8 >> random_.below(4), 9, 38 + 8 * slot, reg_operand(number())));
    emit("r0 &= 3; L0:; exit");
    for (std::size_t at = 0; at < code_.size(); ++at) code_[at].origin = at;
    return with_tidy_labels(code_);
  }

 private:
  void emit(std::string_view text) { std::ranges::copy(parse_code(text), std::back_inserter(code_)); }
  Reg number() { return random_.below(7); }
  std::uint8_t width() { return random_.one_in(3) ? 4 : 8; }

  Operand operand() {
    constexpr std::array kConstants{0, 1, 2, 7, 8, 16, 24, 31, 32, 255, 0xffff, -1, 0x7fffffff, -256};
    return random_.one_in(2) ? reg_operand(number()) : imm_operand(random_.pick(kConstants));
  }

  void add(const Insn& insn) {
    if (is_valid(insn)) code_.push_back(insn);
  }

  // A base, and an offset at which 8 bytes are aligned and in bounds.
  std::pair<Reg, int> word() {
    if (random_.one_in(2)) return {kFramePointer, -8 - 8 * random_.below(3)};
    return {8 + random_.below(2), 6 + 8 * random_.below(4)};
  }

  void access() {
    const auto [base, first] = word();
    const int size = 1 << random_.below(4);
    const int off = first + size * random_.below(8 / size);
    add(random_.one_in(2) ? make_load(size, number(), base, off) : make_store(size, base, off, operand()));
  }

  void bytewise() {
    const auto [from, source] = word();
    const auto [to, target] = word();
    const Reg value = number();
    const Reg part = number();
    const bool copies = random_.one_in(2);
    for (int i = 0, count = 2 << random_.below(2); i < count; ++i) {
      add(make_load(1, i == 0 ? value : part, from, source + i));
      if (copies) {
        add(make_store(1, to, target + i, reg_operand(i == 0 ? value : part)));
      } else if (i > 0) {
        add(make_alu(Alu::Lsh, 8, part, imm_operand(8 * i)));
        add(make_alu(Alu::Or, 8, value, reg_operand(part)));
      }
    }
  }

  void branch(int depth) {
    const Label other = next_label_++;
    const Label end = next_label_++;
    add(make_branch(static_cast<Cond>(random_.below(11)), width(), number(), operand(), other));
    statements(random_.below(4), depth + 1);
    const Insn tail = make_alu(Alu::Xor, 8, number(), operand());
    add(tail);
    if (random_.one_in(2)) add(make_jump(end));
    add(make_label(other));
    statements(random_.below(4), depth + 1);
    add(tail);
    add(make_label(end));
  }

  // Tests of one value that set a constant each, as a tree.
  void cases(Reg subject, Reg result, Label end, int depth) {
    if (depth == 3 || random_.one_in(4)) {
      if (!random_.one_in(3)) add(make_alu(Alu::Mov, width(), result, imm_operand(random_.below(3))));
      add(make_jump(end));
      return;
    }
    const Label other = next_label_++;
    constexpr std::array kConditions{Cond::Eq, Cond::Ne, Cond::Gt, Cond::Sgt};
    add(make_branch(random_.pick(kConditions), width(), subject, imm_operand(random_.below(5) - 1), other));
    cases(subject, result, end, depth + 1);
    add(make_label(other));
    cases(subject, result, end, depth + 1);
  }

  void flag(int depth) {
    const Reg reg = number();
    const Label end = next_label_++;
    const Label skip = next_label_++;
    add(make_alu(Alu::Mov, 8, reg, imm_operand(1)));
    cases(number(), reg, end, random_.below(3));
    add(make_label(end));
    add(make_branch(random_.one_in(2) ? Cond::Eq : Cond::Ne, 8, reg, imm_operand(random_.below(2)), skip));
    statements(random_.below(3), depth + 1);
    add(make_label(skip));
  }

  void early_return() {
    add(make_alu(Alu::Mov, 8, 0, imm_operand(random_.below(3))));
    add(make_branch(Cond::Eq, 8, number(), operand(), 0));
  }

  // A header whose offset depends on a value, behind a check of its own.
  void header() {
    const Label fixed = next_label_++;
    emit("r4 = 14");
    add(make_branch(Cond::Gt, 8, 5, operand(), fixed));
    emit("r4 = 62");
    add(make_label(fixed));
    emit(
        "r0 = 1; r2 = *(u64 *)(r10 - 32); r3 = r9; r3 += r4; r4 = r3; r4 += 4; if r4 > r2 goto L0; r1 = *(u16 *)(r3 + "
        "2)");
    if (random_.one_in(2)) emit("r4 = r3; r4 += 8; if r4 > r2 goto L0; r5 = *(u16 *)(r3 + 6)");
    emit("r2 = r1; r3 = 7; r4 = r5");
  }

  void call() {
    emit("*(u64 *)(r10 - 40) = r0; *(u64 *)(r10 - 48) = r3; call 7");
    for (Reg reg = 0; reg < 6; ++reg) add(make_load(8, reg, kFramePointer, random_.pick(std::array{-8, -40, -48})));
  }

  // Both arms end in the same lines, on other registers.
  void twin_arms() {
    const Label other = next_label_++;
    const Label end = next_label_++;
    const Reg result = number();
    const Insn operation = make_alu(static_cast<Alu>(random_.below(3)), width(), 0, operand());
    add(make_branch(Cond::Gt, 8, number(), operand(), other));
    for (const Label next : {other, end}) {
      Insn renamed = operation;
      renamed.dst = number();
      add(renamed);
      add(make_store(8, kFramePointer, -16, reg_operand(renamed.dst)));
      add(make_copy(result, renamed.dst));
      add(make_alu(Alu::Mov, 8, renamed.dst, imm_operand(0)));
      add(make_jump(end));
      add(make_label(next));
    }
  }

  void loop() {
    const Label head = next_label_++;
    emit("r7 = 0");
    add(make_label(head));
    statements(2 + random_.below(4), 1);
    emit("r7 += 1");
    add(make_branch(Cond::Lt, 8, 7, imm_operand(3), head));
  }

  void statements(std::size_t count, int depth) {
    while (count-- > 0) {
      const std::size_t kind = random_.below(27);
      const Reg reg = number();
      if (kind < 6) add(make_alu(static_cast<Alu>(random_.below(13)), width(), reg, operand()));
      if (kind >= 6 && kind < 10) add(make_alu(Alu::Mov, width(), reg, operand()));
      if (kind >= 10 && kind < 14) access();
      if (kind == 14) bytewise();
      if (kind == 15) add(make_swap(ByteOrder::Big, 2 << random_.below(3), reg));
      if (kind == 16) {
        add(make_alu(Alu::Lsh, 8, reg, imm_operand(32)));
        add(make_alu(random_.one_in(2) ? Alu::Rsh : Alu::Arsh, 8, reg, imm_operand(32)));
      }
      if ((kind == 17 || kind == 18) && depth < 2) branch(depth);
      if (kind == 19 && depth == 0) loop();
      if ((kind == 20 || kind == 21) && depth < 2) flag(depth);
      if (kind == 22 || kind == 23) early_return();
      if (kind == 24) header();
      if (kind == 25) call();
      if (kind == 26) twin_arms();
    }
  }

  Random random_;
  Code code_;
  Label next_label_ = 1;
};

TEST(RandomPrograms, BehaveAsBeforeInTheKernel) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  const char* wanted = std::getenv("BPFTRIM_RANDOM_PROGRAMS");
  const std::uint64_t count = wanted == nullptr ? 40 : std::stoull(wanted);
  int saved = 0;
  std::set<std::string> kinds;
  for (std::uint64_t seed = 1; seed <= count; ++seed) {
    const Code code = Generator(seed).program();
    Searched searched(
        code, {.rules = {.isa = 3 + static_cast<int>(seed % 2)}, .goal = seed % 5 == 0 ? Goal::Latency : Goal::Size});
    sweep(searched.progress, searched.worker, Depth::Pairs);
    saved += slot_count(code) - slot_count(searched.progress.view().code());
    for (const LandedStep& landed : searched.progress.steps()) kinds.insert(landed.step.name);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + to_text(code) + "became\n" + searched.text());

    const RawProgram before(RawType::Xdp, code);
    const RawProgram after(RawType::Xdp, searched.progress.view().code());
    ASSERT_TRUE(before.verdict().loaded) << before.verdict().log;
    ASSERT_TRUE(after.verdict().loaded) << after.verdict().log;
    Random random(seed);
    for (int run = 0; run < 40; ++run) {
      TestInput input{Bytes(kPacketSize + run % 8)};
      for (std::uint8_t& byte : input.packet)
        byte = random.below(8) < static_cast<std::size_t>(run % 9) ? random.below(3) - 1 : random.word();
      ASSERT_EQ(before.run(input), after.run(input));
    }
  }
  for (const std::string_view kind : {"thread-jump", "switch", "merge-tails", "coalesce", "move-blocks", "reuse"})
    EXPECT_TRUE(count < 40 || kinds.contains(std::string(kind))) << kind;
  EXPECT_GT(saved, 5 * static_cast<int>(count));
}

}  // namespace
}  // namespace bpftrim
