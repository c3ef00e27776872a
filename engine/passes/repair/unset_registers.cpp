// A compiler may copy or spill a variable that has no value yet, on a path that never uses it. The register then gets
// a zero wherever it loses its value. The proof shows that the zero reaches no event, so a program that really uses
// what it never wrote is not repaired.

#include "passes/repair/proposer.h"

namespace bpftrim {

bool propose_initialization(RepairBench& bench) {
  const View& view = bench.view();
  const Reg reg = bench.refused.reg;
  if (reg >= kFramePointer) return false;
  const Code zero{make_alu(Alu::Mov, 8, reg, imm_operand(0))};
  const std::string name = std::string(kRepairPrefix) + "unset-register";
  // Arguments may be unset at a subprogram's entry, or not. The proof tells.
  for (const bool at_entry : {false, true}) {
    Draft draft(view, name);
    if (at_entry) draft.insert_before(0, zero);
    for (const Position at : definitions_reaching(view, lines_before(view, bench.refused.at), reg)) {
      if ((view[at].op == Op::Call || view[at].op == Op::LoadPacket) && reg != 0) draft.insert_after(at, zero);
    }
    if (const Step step = draft.step(); !step.edits.empty() && bench.offer(step)) return true;
  }
  return false;
}

}  // namespace bpftrim
