#include "passes/fuse/splice_builder.h"

namespace bpftrim {

void SpliceBuilder::add(const Insn& insn, std::optional<PiecePoint> point) {
  splice_.code.push_back(insn);
  splice_.points.push_back(point);
}

void SpliceBuilder::update(Place place, Alu alu, Operand operand) {
  if (place.is_register()) return add(make_alu(alu, 8, place.reg, operand));
  // Old verifiers know the value of a register that was stored, but not that of an immediate.
  const Reg scratch = operand.reg == 0 ? 5 : 0;
  if (alu != Alu::Mov) add(make_restore(scratch, place));
  add(make_alu(alu, 8, scratch, operand));
  add(make_save(place, scratch));
}

void SpliceBuilder::prepare_low_half(Reg reg, bool for_negative_values) {
  if (has_short_branches_) return;
  if (!for_negative_values) return add(make_alu(Alu::Mov, 4, reg, reg_operand(reg)));
  add(make_alu(Alu::Lsh, 8, reg, imm_operand(32)));
  add(make_alu(Alu::Arsh, 8, reg, imm_operand(32)));
}

void SpliceBuilder::branch_on_low_half(Cond cond, Reg reg, std::int64_t value, Label label) {
  add(make_branch(cond, has_short_branches_ ? 4 : 8, reg, imm_operand(value), label));
}

void SpliceBuilder::keep_only(const std::vector<bool>& kept) {
  const Code code = std::exchange(splice_.code, {});
  const auto points = std::exchange(splice_.points, {});
  for (Position at = 0; at < code.size(); ++at) {
    if (kept[at]) add(code[at], points[at]);
  }
}

void SpliceBuilder::tidy(bool drops_idle_jumps) {
  const Code& code = splice_.code;
  const FlowGraph graph(code);
  std::vector<bool> kept(code.size());
  for (Position at = 0; at < code.size(); ++at) kept[at] = graph[graph.block_at(at)].rank.has_value();
  keep_only(kept);
  if (!drops_idle_jumps) return;
  kept.assign(code.size(), true);
  for (Position at = 0; at < code.size(); ++at) {
    if (code[at].op != Op::Jump || splice_.points[at]) continue;
    for (Position next = at + 1; next < code.size() && code[next].op == Op::Label; ++next) {
      if (code[next].label == code[at].label) kept[at] = false;
      if (splice_.points[next]) break;
    }
  }
  keep_only(kept);
}

}  // namespace bpftrim
