// Inlining, which lets a callee's frame share bytes with its caller's. It needs no solver: the checker builds the code
// itself, and accepts only that.
//
//       call @leaf                         *(u64 *)(r10 - 32) = r6            the callee's r6 is not the caller's
//                                          ... *(u64 *)(r10 - 24) ...         its frame of 8 bytes, moved down by 16
//                                          r6 = *(u64 *)(r10 - 32)
//       *(u64 *)(r10 - 24) = 0             *(u64 *)(r10 - 24) = 0
//       *(u64 *)(r10 - 32) = 0             *(u64 *)(r10 - 32) = 0
//
// A call differs from its callee's lines in three ways. It keeps r6 to r9, which the new code saves. It has a frame,
// for which the new code uses bytes that the callee cannot reach and that the caller overwrites at once. And some
// instructions tell which function runs them, of which the callee may have none.
//
// The original may be one that no verifier has accepted. So the callee must not commit a fault that inlining would
// hide.

#include "proof/step/inlining.h"

#include <linux/bpf.h>

#include <algorithm>
#include <bit>
#include <map>

#include "bpf/helpers.h"

namespace bpftrim {
namespace {

bool acts_on_its_function(const Insn& insn) {
  if (insn.op == Op::Call) {
    return insn.callee != Callee::Helper || insn.ref != kNoRef || insn.imm == kTailCallHelper ||
           helper_of(insn).has(Helper::kReadsCallStack);
  }
  return insn.op == Op::LoadPacket || insn.op == Op::MayGoto;
}

bool uses_frame_as_base(const Insn& insn) { return insn.accesses_memory() && insn.base() == kFramePointer; }

/// All but its saved registers.
std::optional<Inlinee> movable_function(const Code& code, const Environment& of_caller) {
  if (code.empty()) return std::nullopt;
  Inlinee movable{&code};
  Environment environment = of_caller;
  environment.hook = Hook::Unknown;
  const TypedCode callee(code, std::make_shared<Environment>(std::move(environment)));
  for (Position at = 0; at < code.size(); ++at) {
    const Insn& insn = code[at];
    if (!callee.is_reachable(at) || acts_on_its_function(insn)) return std::nullopt;
    const Reg other = insn.op == Op::Load ? kNoReg : insn.src;
    const bool is_movable = uses_frame_as_base(insn) ? other != kFramePointer && insn.ref == kNoRef : insn.is_copy();
    if ((reads(insn) & reg_bit(kFramePointer)) != 0 && !is_movable) return std::nullopt;
    const TypeState types = callee.types_at(at);
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      const Type type = types.regs.at(reg);
      if ((callee.footprint(at).registers & reg_bit(reg)) != 0 && type.may_be(kind::kStack) && !type.exact)
        return std::nullopt;
    }
    if (callee.footprint(at).leaks_frame || (insn.op == Op::Exit && types.regs[0].may_be(kind::kStack)))
      return std::nullopt;
    // What reached out of the frame was a fault, and would now be a use of the caller's.
    const auto is_unbounded = [](const StackSpan& span) { return span.vague && !span.is_precaution; };
    if (std::ranges::any_of(callee.footprint(at).spans(), is_unbounded)) return std::nullopt;
    for (const StackSpan& span : callee.footprint(at).spans())
      movable.frame_uses += !span.vague && span.size > 0 ? 1 : 0;
  }
  if (std::ranges::max(callee.unset_stack_reads()) > 0) return std::nullopt;
  movable.frame = (callee.stack_depth() + 7) / 8 * 8;
  return movable;
}

const Code& callee_at(const TypedCode& caller, Position at) {
  static const Code none;
  const Insn& call = caller[at];
  return call.op == Op::Call && call.ref != kNoRef ? caller.environment().reference(call.ref).body : none;
}

RegSet registers_to_save(const TypedCode& caller, Position at, const Code& body) {
  RegSet written = 0;
  for (const Insn& insn : body) written |= writes(insn);
  return written & live_registers(caller.code(), at + 1, caller.environment()) & ~(reg_bit(kLastArgument + 1) - 1);
}

/// The registers that the code reads from `at` on before it writes them. A helper without a prototype counts as reading
/// none, and so does an exit unless it `returns`.
RegSet named_registers(Code code, Position at, const Environment& environment, bool returns) {
  for (Insn& insn : code) {
    if (insn.op == Op::Call && insn.callee == Callee::Helper && prototype_of(insn) == nullptr)
      insn = make_helper_call(BPF_FUNC_ktime_get_ns);
  }
  for (Position exit = code.size(); !returns && exit-- > at;) {
    if (code[exit].op == Op::Exit) code.insert(code.begin() + exit, make_alu(Alu::Mov, 8, 0, imm_operand(0)));
  }
  return live_registers(code, at, environment);
}

/// Whether either function reads a register that the call leaves without a value. Inlining would give it one.
bool reads_unset_register(const TypedCode& caller, Position at, const Code& body, bool is_callback) {
  Environment environment = caller.environment();
  const RegSet after = named_registers(caller.code(), at + 1, environment, true);
  environment.returns_pair = false;
  const RegSet within = named_registers(body, 0, environment, is_callback || (after & reg_bit(0)) != 0);
  const RegSet passed = is_callback ? reg_bit(1) | reg_bit(2) : kArgumentRegs;
  return (after & kArgumentRegs) != 0 || (within & ~(passed | reg_bit(kFramePointer))) != 0;
}

/// The offset of the end of `room` bytes that the lines after `at` overwrite.
std::optional<int> top_of_overwritten(const TypedCode& caller, Position at, int room) {
  const int top = room == 0 ? 0 : caller[at + 1].off + 8;
  for (int done = 8; done <= room; done += 8) {
    const Insn& store = caller[++at];
    if (store.op != Op::Store || store.size != 8 || store.dst != kFramePointer || store.off != top - done ||
        caller.footprint(at).space != Space::Stack) {
      return std::nullopt;
    }
  }
  return top;
}

std::optional<Inlinee> callee_to_repair(const TypedCode& caller, Position at) {
  const std::optional<Inlinee> callee = Inlinee::of(caller, at, callee_at(caller, at), false);
  // A callee that is given an address in its caller's frame may use any of it.
  return callee && (callee->room() == 0 || caller.footprint(at).spans().empty()) ? callee : std::nullopt;
}

}  // namespace

std::optional<int> frame_size_of(const Code& body, const Environment& environment) {
  const std::optional<Inlinee> function = movable_function(body, environment);
  return function ? std::optional(function->frame) : std::nullopt;
}

std::optional<Inlinee> Inlinee::of(const TypedCode& caller, Position at, const Code& body, bool is_callback) {
  std::optional<Inlinee> callee = movable_function(body, caller.environment());
  if (!callee || !caller.is_reachable(at) || reads_unset_register(caller, at, body, is_callback)) return std::nullopt;
  callee->saved = registers_to_save(caller, at, body);
  return callee;
}

int Inlinee::room() const { return frame + 8 * std::popcount(saved); }

Code Inlinee::lines(int top, Label& next_label) const {
  const Label end = next_label++;
  Code copy;
  std::map<Label, Label> labels;
  bool jumps_to_end = false;
  for (const Insn& compiled : *body) {
    Insn insn = compiled;
    if (insn.op == Op::Label || insn.has_target())
      insn.label = labels.try_emplace(insn.label, next_label + labels.size()).first->second;
    if (uses_frame_as_base(insn)) insn.off = static_cast<std::int16_t>(insn.off + top);
    if (insn.op != Op::Exit) {
      copy.push_back(insn);
    } else if (&compiled != &body->back()) {
      copy.push_back(make_jump(end));
      jumps_to_end = true;
    }
    if (insn.is_copy() && insn.src == kFramePointer && top != 0)
      copy.push_back(make_alu(Alu::Add, 8, insn.dst, imm_operand(top)));
  }
  if (jumps_to_end) copy.push_back(make_label(end));
  next_label += labels.size();
  return copy;
}

Code Inlinee::between_saves(CodeView copies, int top) const {
  Code all;
  Code restores;
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if ((saved & reg_bit(reg)) == 0) continue;
    const auto offset = static_cast<std::int16_t>(top - room() + 8 * static_cast<int>(restores.size()));
    all.push_back(make_store(8, kFramePointer, offset, reg_operand(reg)));
    restores.push_back(make_load(8, reg, kFramePointer, offset));
  }
  all.insert(all.end(), copies.begin(), copies.end());
  all.insert(all.end(), restores.begin(), restores.end());
  return all;
}

bool differ_only_in_labels(CodeView expected, CodeView given) {
  std::map<Label, Label> names;
  return std::ranges::equal(expected, given, [&](Insn mine, const Insn& theirs) {
    if (mine.op == Op::Label || mine.has_target())
      mine.label = names.try_emplace(mine.label, theirs.label).first->second;
    return mine == theirs;
  });
}

std::optional<int> room_to_inline(const TypedCode& caller, Position at) {
  const std::optional<Inlinee> callee = callee_to_repair(caller, at);
  return callee ? std::optional(callee->room()) : std::nullopt;
}

std::optional<Code> inlined_call(const TypedCode& caller, Position at, Label first_label) {
  const std::optional<Inlinee> callee = callee_to_repair(caller, at);
  const std::optional<int> top = callee ? top_of_overwritten(caller, at, callee->room()) : std::nullopt;
  if (!top) return std::nullopt;
  return callee->between_saves(callee->lines(*top, first_label), *top);
}

bool is_valid_inlining(const TypedCode& before, const Step& step) {
  if (step.edits.size() != 1 || step.edits[0].end != step.edits[0].begin + 1 || !step.certificate.empty()) return false;
  const std::optional<Code> expected = inlined_call(before, step.edits[0].begin, 0);
  return expected && differ_only_in_labels(*expected, step.edits[0].replacement);
}

}  // namespace bpftrim
