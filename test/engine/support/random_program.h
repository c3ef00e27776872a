#pragma once

#include <algorithm>

#include "bpf/assembly.h"
#include "bpf/flow.h"
#include "bpf/types.h"
#include "support/interpreter.h"
#include "support/seeded.h"

namespace bpftrim {

/// Runs a function without calls, whose context holds numbers.
struct FunctionRun : ProgramRunner {
  static constexpr Word kContext = 0x1000'0000;
  static constexpr Word kFrame = 0x2000'0000;

  FunctionRun() {
    regs[1] = kContext;
    regs[kFramePointer] = kFrame;
  }

  [[nodiscard]] Word read(Place place) const {
    return place.is_register() ? get(place.reg) : load(kFrame - kStackSize + place.begin, place.size);
  }

  /// Calls `visit(position)` before each line. Gives r0, or nothing if the function runs on for too long.
  template <class Visit>
  std::optional<Word> finish(const Code& code, Visit visit) {
    for (Position at = 0, steps = 0; steps < 300; ++steps) {
      visit(at);
      const Insn& insn = code[at++];
      if (insn.op == Op::Exit) return get(0);
      if (execute(*this, insn) || (insn.op == Op::Branch && is_taken(*this, insn) == 0)) continue;
      at = std::ranges::find(code, make_label(insn.label)) - code.begin();
    }
    return std::nullopt;
  }
};

/// Makes functions that compute with a few registers and stack slots, and branch forwards and backwards.
class RandomPrograms : public Seeded {
 protected:
  static constexpr Reg kUsed = 4;
  static constexpr int kUsedStack = 16;

  Insn any_stack_access() {
    const std::uint8_t size = any_size();
    const auto off = static_cast<std::int16_t>(-size * (1 + random.below(kUsedStack / size)));
    if (random.one_in(2)) return make_store(size, kFramePointer, off, any_operand(kUsed));
    Insn load = make_load(size, any_register(kUsed), kFramePointer, off);
    load.sign_extends = size < 8 && random.one_in(4);
    return load;
  }

  Insn any_straight_line() {
    switch (random.below(8)) {
      case 0: return make_copy(any_register(kUsed), any_register(kUsed));
      case 1: return make_alu(Alu::Add, 8, any_register(kUsed), imm_operand(random.below(7) - 3));
      case 2: return make_alu(Alu::And, any_width(), any_register(kUsed), imm_operand(edge_word()));
      case 3:
      case 4: return any_stack_access();
      default: return any_computation(kUsed);
    }
  }

  /// The lines before `kBody` set all that the others read.
  static constexpr Position kBody = 6;
  Code any_program() {
    constexpr Label kLabels = 3;
    Code code = parse_code(R"(r0 = *(u64 *)(r1 + 0); r2 = *(u8 *)(r1 + 8); r3 = 0; r1 = *(u32 *)(r1 + 16)
                              *(u64 *)(r10 - 8) = r0; *(u64 *)(r10 - 16) = 0)");
    for (Label label = 0; label < kLabels; ++label) {
      for (std::size_t count = 1 + random.below(6); count-- > 0;) {
        code.push_back(random.one_in(4) ? any_branch(kUsed, random.below(kLabels)) : any_straight_line());
      }
      code.push_back(make_label(label));
    }
    code.push_back(make_alu(Alu::Xor, 8, 0, reg_operand(1 + any_register(kUsed - 1))));
    code.push_back(make_exit());
    return code;
  }

  FunctionRun any_start() {
    FunctionRun run;
    for (int offset = 0; offset < 24; offset += 8) run.store(FunctionRun::kContext + offset, 8, edge_word());
    return run;
  }

  std::shared_ptr<const Environment> environment = std::make_shared<Environment>(Environment{.hook = Hook::Numbers});
};

}  // namespace bpftrim
