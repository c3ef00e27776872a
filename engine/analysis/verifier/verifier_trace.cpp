#include "analysis/verifier/verifier_trace.h"

namespace bpftrim {
namespace {

void note_unless_number(std::set<std::uint64_t>& noted, const Value& value) {
  if (value.nature != Nature::Number) noted.insert(value.id);
}

}  // namespace

void VerifierTrace::note_access(const Evaluator& evaluator, const Insn& insn, const Footprint& footprint) {
  const State& state = evaluator.state();
  dereferences.push_back(
      {insn, footprint.space, evaluator.types().regs[insn.base()], state.regs[insn.base()], comparisons.size()});
  if (insn.op == Op::Atomic && footprint.space != Space::Shared)
    note_unless_number(turned_into_numbers, evaluator.operand(insn));
  // A pointer is spilled and filled only whole.
  if (footprint.space != Space::Stack || insn.size == 8) return;
  const Place slot = Place::on_stack(footprint.place().begin / 8 * 8, 8);
  note_unless_number(used_as_numbers, insn.op == Op::Store ? evaluator.operand(insn) : state.read(slot));
}

void VerifierTrace::note_arithmetic(const Evaluator& evaluator, const Insn& insn) {
  const Value dst = insn.op == Op::Alu && is_move(insn.alu) ? Value{} : evaluator.state().regs[insn.dst];
  const Value other = evaluator.operand(insn);
  if (insn.is_copy() || (dst.nature == Nature::Number && other.nature == Nature::Number)) return;
  if (insn.size != 8 || (!insn.is(Alu::Add) && !insn.is(Alu::Sub))) {
    const bool takes_pointers = insn.op == Op::Swap || insn.is(Alu::Mov) || insn.is(Alu::Sub) || insn.is(Alu::Neg);
    for (const Value& value : {dst, other})
      note_unless_number(takes_pointers ? turned_into_numbers : used_as_numbers, value);
    return;
  }
  const bool swapped =
      insn.alu == Alu::Add && (dst.nature == Nature::Number || (other.nature != Nature::Number && other.id < dst.id));
  const Arithmetic step{insn.alu, swapped ? other : dst, swapped ? dst : other};
  if (insn.alu == Alu::Add && step.right.nature == Nature::Number && step.right.is_constant()) {
    moves.insert(moves.end(), 2, {step.left, comparisons.size()});
    moves.back().pointer.delta += step.right.number.umin;
  } else {
    arithmetic.push_back(step);
  }
}

VerifierTrace::VerifierTrace(Evaluator evaluator, CodeView code, const Environment& environment) {
  bool is_reached = true;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const Insn& insn = code[index];
    const Footprint footprint = footprint_of(insn, evaluator.types(), environment);
    const State& state = evaluator.state();
    if (insn.op == Op::Alu || insn.op == Op::Swap) note_arithmetic(evaluator, insn);
    if (environment.hook == Hook::Unknown && insn.is(Alu::Add) && insn.size == 8 && insn.src != kNoReg &&
        evaluator.types().regs[insn.src].may_be(kind::kStack | kind::kForeign)) {
      note_unless_number(frame_addends, state.regs[insn.src]);
    }
    if (insn.accesses_memory()) note_access(evaluator, insn, footprint);
    if (insn.op == Op::Store && footprint.may_reach_caller)
      stored_for_caller.emplace_back().set(truncated(evaluator.operand(insn).scalar(), insn.size));
    if (insn.is_conditional()) {
      Evaluator jumping = evaluator;
      const bool may_jump = jumping.follow(insn, true);
      checkpoints.push_back({jumping.state(), index, is_reached && may_jump});
      if (insn.op == Op::Branch)
        comparisons.push_back({insn, state.regs[insn.dst], evaluator.operand(insn), false, index});
      const bool may_stay = evaluator.follow(insn, false);
      if (insn.op == Op::Branch) comparisons.back().is_decided = !may_jump || !may_stay;
      is_reached &= may_stay;
    } else if (insn.op == Op::Call || !insn.falls_through()) {
      checkpoints.push_back({state, index, is_reached});
    }
    evaluator.run(insn, footprint);
  }
  if (code.empty() || code.back().falls_through()) checkpoints.push_back({evaluator.state(), code.size(), is_reached});
}

}  // namespace bpftrim
