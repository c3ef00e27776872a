// A compiler treats a pointer as the number that it is. A verifier allows only some forms of what it then writes.

#include <algorithm>
#include <utility>

#include "passes/repair/proposer.h"
#include "passes/repair/slice.h"

namespace bpftrim {
namespace {

/// It changes no bit and becomes no machine code, but a verifier takes its result for a number.
constexpr Insn as_number(Reg reg) { return make_swap(ByteOrder::Little, 8, reg); }

}  // namespace

bool propose_addition_for_or(RepairBench& bench) {
  const View& view = bench.view();
  // The newest verifiers allow the OR, and refuse the access through its result.
  Slice slice(view);
  slice.add(bench.refused.at, bench.line().accesses_memory() ? reg_bit(bench.line().base()) : 0);
  std::vector<Position> lines = slice.lines();
  lines.push_back(bench.refused.at);
  return std::ranges::any_of(lines, [&](Position at) {
    Insn addition = view[at];
    if (!addition.is(Alu::Or) || !(may_be_pointer(view, at, addition.dst) || may_be_pointer(view, at, addition.src)))
      return false;
    addition.alu = Alu::Add;
    return bench.offer_instead("pointer-addition", {addition}, at);
  });
}

// A compiler may load a pointer again after it has been tested, or test it in a form that no verifier understands.
bool propose_null_test(RepairBench& bench) {
  const Reg reg = bench.refused.reg;
  if (reg >= kFramePointer) return false;
  Insertion insertion = bench.insertion("null-test", {bench.refused.at});
  insertion.add_if(make_branch(Cond::Eq, 8, reg, imm_operand(0), 0), leaving());
  return bench.offer(insertion.step());
}

bool propose_pointers_as_numbers(RepairBench& bench) {
  const View& view = bench.view();
  const Position at = bench.refused.at;
  Insn line = bench.line();
  if (line.op != Op::Alu) return false;
  if (!is_move(line.alu) && may_be_pointer(view, at, line.dst) &&
      bench.offer_instead("pointer-as-number", {as_number(line.dst), line})) {
    return true;
  }
  if (!may_be_pointer(view, at, line.src)) return false;
  const Reg pointer = line.src;
  const auto spare = view.liveness().after(at).has(pointer) ? spare_register(view, at) : pointer;
  if (!spare) return false;
  line.src = *spare;
  Code lines{as_number(line.src), line};
  if (line.src != pointer) lines.insert(lines.begin(), make_copy(line.src, pointer));
  if (!is_move(line.alu) && may_be_pointer(view, at, line.dst)) lines.insert(lines.begin(), as_number(line.dst));
  return bench.offer_instead("pointer-as-number", lines);
}

bool propose_whole_spill(RepairBench& bench) {
  const View& view = bench.view();
  const Position at = bench.refused.at;
  Insn line = bench.line();
  const Footprint& footprint = view.typed().footprint(at);
  if (line.op == Op::Load && footprint.space == Space::Stack) {
    const int skipped = footprint.place().begin % 8;
    const int unused_bits = 64 - 8 * line.size;
    return bench.offer_instead(
        "pointer-as-number",
        {make_load(8, line.dst, line.src, static_cast<std::int16_t>(line.off - skipped)), as_number(line.dst),
         make_alu(Alu::Lsh, 8, line.dst, imm_operand(unused_bits - 8 * skipped)),
         make_alu(line.sign_extends ? Alu::Arsh : Alu::Rsh, 8, line.dst, imm_operand(unused_bits))});
  }
  if (line.op != Op::Store || line.src == kNoReg) return false;
  const Reg pointer = line.src;
  const auto spare = view.liveness().after(at).has(pointer) ? spare_register(view, at) : pointer;
  if (!spare) return false;
  line.src = *spare;
  return bench.offer_instead("pointer-as-number", {make_low_half(line.src, pointer), line});
}

}  // namespace bpftrim
