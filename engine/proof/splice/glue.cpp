#include "proof/checking.h"
#include "proof/splice/guard.h"
#include "proof/splice/seams.h"
#include "proof/splice/traits.h"

namespace bpftrim {
namespace {

/// The variables below these are the registers and the glue's slots.
enum GlueInput : std::uint16_t { kGuardAddress = 2 * kStackSize, kGuardHalf, kTcIndexField };

}  // namespace

GlueMachine::GlueMachine(Terms& terms, const Splice& splice) : terms_(&terms), frame_shift_(splice.frame_shift) {
  for (Reg reg = 0; reg < kRegisterCount; ++reg) regs_[reg] = terms.variable(reg);
  for (int depth = 8; depth <= splice.frame_shift; depth += 8) slots_[-depth] = terms.variable(kRegisterCount + depth);
  if (splice.spare && !splice.spare->is_register()) slots_.erase(frame_offset(*splice.spare));
}

Term GlueMachine::read(Place place) const {
  return place.is_register() ? get(place.reg) : slots_.at(frame_offset(place));
}

Term& GlueMachine::slot(const Insn& access) {
  const auto found = slots_.find(access.off);
  require(access.base() == kFramePointer && access.size == 8 && found != slots_.end(),
          "glue accesses memory that is not its own");
  return found->second;
}

Term GlueMachine::load(const Insn& insn) {
  if (insn == make_guard_load(insn.dst) && get(insn.dst) == terms_->variable(kGuardAddress)) {
    require(!guard, "glue reads the guard twice, and it may change in between");
    return guard.emplace(zero_extend(*terms_, terms_->variable(kGuardHalf), 2));
  }
  if (insn == make_load(4, insn.dst, insn.src, kTcIndexOffset) && !tc_index_load && !class_id_store)
    return tc_index_load.emplace(get(insn.src), terms_->variable(kTcIndexField)).second;
  return slot(insn);
}

void GlueMachine::run(const Insn& insn) {
  if (insn == make_guard_address(insn.dst)) {
    regs_.at(insn.dst) = terms_->variable(kGuardAddress);
    return;
  }
  require(insn.ref == kNoRef, "glue has an instruction that a loader patches");
  if (insn.op == Op::Alu) {
    regs_.at(insn.dst) = compute(*this, insn, get(insn.dst), operand_of(*this, insn));
  } else if (insn.op == Op::Load) {
    regs_.at(insn.dst) = load(insn);
  } else if (insn.op == Op::Store && insn.off == kClassIdOffset && insn.size == 4 && !class_id_store) {
    class_id_store = {get(insn.dst), operand_of(*this, insn)};
  } else if (insn == make_store(8, kFramePointer, insn.off, imm_operand(0)) && insn.off >= -kStackSize &&
             insn.off <= -8 - frame_shift_) {
    changes_frame = true;
  } else if (insn.op == Op::Store) {
    slot(insn) = operand_of(*this, insn);
  } else if (insn.op != Op::Label && insn.op != Op::Jump && insn.op != Op::Branch) {
    throw Refused("glue has an instruction with effects of its own");
  }
}

GlueWalker::GlueWalker(const Splice& splice) : splice_(splice) {
  for (std::size_t line = 0; line < splice.code.size(); ++line) {
    if (splice.code[line].op == Op::Label) labels_[splice.code[line].label] = line;
  }
}

std::optional<PiecePoint> GlueWalker::arrival(std::size_t line) const {
  for (std::size_t steps = 0; steps < splice_.code.size() && !splice_.points.at(line); ++steps) {
    const Insn& insn = splice_.code[line];
    if (insn.op != Op::Label && insn.op != Op::Jump) break;
    line = insn.op == Op::Jump ? line_of(insn.label) : line + 1;
  }
  return splice_.points.at(line);
}

std::vector<GluePath> GlueWalker::paths(std::size_t line, const GlueMachine& start) const {
  std::vector<GluePath> paths{{start, line}};
  // Glue branches as a tree does, so it has fewer paths than lines, and none is longer than the code.
  for (std::size_t next = 0; next < paths.size(); ++next) {
    GluePath path = paths[next];
    GlueMachine& machine = path.machine;
    for (std::size_t steps = 0; !splice_.points.at(path.end); ++steps) {
      const Insn& insn = splice_.code[path.end];
      if (insn.op == Op::Exit || is_tail_call(insn)) break;
      require(std::max(steps, paths.size()) <= splice_.code.size(), "glue may loop");
      machine.run(insn);
      if (insn.op == Op::Branch) {
        const Term taken = is_taken(machine, insn);
        paths.push_back({machine, line_of(insn.label)});
        paths.back().machine.condition = machine.apply(Prim::And, machine.condition, taken);
        machine.condition = machine.apply(Prim::And, machine.condition, machine.apply(Prim::Xor, taken, Terms::kTrue));
      }
      path.end = insn.op == Op::Jump ? line_of(insn.label) : path.end + 1;
    }
    paths[next] = path;
  }
  return paths;
}

}  // namespace bpftrim
