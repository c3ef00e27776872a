#include "passes/repair/insertion.h"

namespace bpftrim {

Spot Spot::on(const View& view, Edge edge) {
  if (view[edge.last].op == Op::Jump) return {edge.last};
  return {edge.last, edge.is_taken ? Side::Taken : Side::After};
}

Position Spot::next(const View& view) const {
  if (side == Side::Taken) return view.target_of(at).body;
  return side == Side::Before ? at : at + 1;
}

Evaluator Spot::known_by(const ValueAnalysis& analysis, const View& view) const {
  Evaluator evaluator = analysis.at(at);
  if (side == Side::Before) return evaluator;
  evaluator.run(view[at], view.typed().footprint(at));
  evaluator.follow(view[at], side == Side::Taken);
  return evaluator;
}

void Insertion::add_unless(Insn branch, CodeView body) {
  branch.label = draft_.new_label();
  add(branch);
  add(body);
  add(make_label(branch.label));
}

void Insertion::add_if(Insn branch, CodeView body) {
  if (const auto opposite = inverted(branch, 0, isa_)) {
    add_unless(*opposite, body);
    return;
  }
  const Label past = draft_.new_label();
  add_unless(branch, Code{make_jump(past)});
  add(body);
  add(make_label(past));
}

Step Insertion::step() {
  Code all = lines_;
  all.push_back(view_[spot_.at]);
  draft_.certificate.merge(claims_after(view_, {spot_.at, spot_.at + 1, all}, kAnyDistance));
  return step_without_claims();
}

Step Insertion::step_until(Position last) {
  draft_.recompute(last + 1, reg_bit(kFramePointer) - 1);
  return step_without_claims();
}

Step Insertion::step_without_claims() {
  if (spot_.side == Spot::Side::Taken) {
    // Out of line, since a label after the branch would hide the next one from a loader that looks for it.
    Position seam = spot_.at;
    while (view_[seam].falls_through()) ++seam;
    const Label entry = draft_.new_label();
    draft_.insert_after(seam, Code{make_label(entry)});
    add(make_jump(view_[spot_.at].label));
    draft_.insert_after(seam, lines_);
    draft_.redirect({spot_.at, true}, entry);
  } else if (spot_.side == Spot::Side::After) {
    draft_.insert_after(spot_.at, lines_);
  } else {
    if (!keeps_line_) draft_.erase(spot_.at);
    draft_.insert_before(spot_.at, lines_);
  }
  return draft_.step();
}

std::optional<Reg> spare_register(const View& view, Position at, RegSet taken) {
  const RegSet used = view.liveness().before(at).registers() | view.typed().footprint(at).registers | taken;
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if ((used & reg_bit(reg)) == 0) return reg;
  }
  return std::nullopt;
}

Code leaving() { return {make_alu(Alu::Mov, 8, 0, imm_operand(0)), make_exit()}; }

bool may_be_pointer(const View& view, Position at, Reg reg) {
  return reg != kNoReg && view.typed().types_at(at).regs.at(reg).may_be(kind::kPointers);
}

}  // namespace bpftrim
