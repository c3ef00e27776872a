#include "proof/step/safety.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bpf/assembly.h"
#include "bpf/encoding.h"
#include "bpf/frozen_data.h"
#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"

namespace bpftrim {
namespace {

bool exists(Place place) {
  if (place.is_register()) return place.reg < kRegisterCount;
  return place.begin >= 0 && place.size >= 1 && place.size <= 8 && place.begin + place.size <= kStackSize;
}

bool fits_one_slot(Place place) { return !place.is_register() && exists(place) && place.begin % 8 + place.size <= 8; }

bool is_well_formed(const Cut& cut, const TypedCode& before) {
  const auto is_held = [&](const HeldAddress& held) {
    return held.reg < kFramePointer && held.line < before.code().size() &&
           (loads_address(before[held.line], before.environment()) ||
            !frozen_recipe(before.code(), held.line, before.environment()).empty());
  };
  const auto fits = [](const StackTransfer& transfer) {
    return fits_one_slot(transfer.place) && fits_one_slot(transfer.source) &&
           transfer.place.size == transfer.source.size;
  };
  if (!std::ranges::all_of(cut.addresses, is_held) || !std::ranges::all_of(cut.transfers, fits)) return false;
  RegSet claimed = reg_bit(kFramePointer);
  for (const Agreement& agreed : cut.registers) {
    if (agreed.reg >= kRegisterCount || agreed.source >= kRegisterCount || (claimed & reg_bit(agreed.reg)) != 0)
      return false;
    if (agreed.addend >= kRegisterCount && agreed.addend != kNoReg) return false;
    claimed |= reg_bit(agreed.reg);
  }
  return std::ranges::all_of(cut.facts, [](const Fact& fact) {
    if (fact.kind == Fact::Kind::Answer && (fact.place.size != 8 || fact.a > size_mask(2))) return false;
    if (fact.kind == Fact::Kind::Entry && (fact.other.is_register() || fact.a > size_mask(4) ||
                                           std::cmp_greater(fact.b, kStackSize - fact.other.begin))) {
      return false;
    }
    return exists(fact.place) && (fact.kind < Fact::Kind::Offset || exists(fact.other));
  });
}

/// Whether a loader could patch such an instruction, which is all that the symbolic machine treats as an event.
bool can_be_patched(const Insn& insn) {
  return insn.op == Op::LoadImm || insn.op == Op::Call || insn.accesses_memory() ||
         (insn.op == Op::Alu && insn.src == kNoReg);
}

/// Jumps name their targets, so the order of runs that nothing falls into or out of means nothing.
bool keeps_control_flow(const BlockMove& move, CodeView code) {
  const auto is_seam = [&](Position at) { return at > 0 && at <= code.size() && !code[at - 1].falls_through(); };
  return is_seam(move.begin) && is_seam(move.end) && is_seam(move.to) && move.begin < move.end &&
         (move.to < move.begin || move.to > move.end);
}

}  // namespace

std::optional<std::string> form_problem(const TypedCode& before, const Step& step, const Rules& rules) {
  if (step.move && (!step.edits.empty() || !step.certificate.empty())) return "it both moves and changes lines";
  if (step.move && !keeps_control_flow(*step.move, before.code())) return "it moves lines that control falls through";
  const Environment& environment = before.environment();
  Position floor = 0;
  for (const Edit& edit : step.edits) {
    if (edit.begin < floor || edit.end < edit.begin || edit.end > before.code().size()) {
      return "its edits overlap or lie outside the function";
    }
    floor = edit.end;
    for (const Insn& insn : edit.replacement) {
      if (!is_canonical(insn) || insn.ref > environment.references.size() ||
          (insn.ref != kNoRef && !can_be_patched(insn))) {
        return "it adds an invalid instruction";
      }
      if (isa_level(insn) > rules.isa && isa_level(insn) > isa_level(before.code())) {
        return fmt::format("\"{}\" needs ISA v{}", to_text(insn, environment), isa_level(insn));
      }
    }
  }
  for (const auto& [position, cut] : step.certificate) {
    if (position >= before.code().size() || !is_well_formed(cut, before))
      return fmt::format("its cut at {} is malformed", position);
    if (position == 0 && cut != Cut{}) return "it claims something of the function's entry";
  }
  return std::nullopt;
}

int deepest_frame_for_calls(const TypedCode& code) {
  // Every kernel rounds a frame up to a multiple of this, or of more.
  constexpr int kFrameUnit = 16;
  const auto needs_more = [&](const Insn& insn) {
    return insn.op == Op::MayGoto ||
           (insn.op == Op::Call && insn.callee != Callee::Helper && !calls_kernel_function(insn, code.environment())) ||
           (insn.ref != kNoRef && code.environment().reference(insn.ref).kind == RefKind::Function);
  };
  const bool is_alone = code.environment().hook != Hook::Unknown && std::ranges::none_of(code.code(), needs_more);
  return is_alone ? kStackSize : (code.stack_depth() + kFrameUnit - 1) / kFrameUnit * kFrameUnit;
}

int deepest_frame(const TypedCode& before, const Step& step) {
  if (is_repair(step)) return kStackSize;
  return is_call_step(step.name) ? deepest_frame_for_calls(before) : before.stack_depth();
}

std::optional<std::string> safety_problem(const TypedCode& before, const TypedCode& after, int deepest) {
  if (after.graph().order().size() != after.graph().blocks().size()) return "it leaves instructions unreachable";
  if (after.stack_depth() > deepest) return "it deepens the stack";
  if (after.unset_register_reads() > before.unset_register_reads() ||
      after.invalid_register_reads() > before.invalid_register_reads()) {
    return "it reads a register that may be unset";
  }
  if (!std::ranges::equal(after.unset_stack_reads(), before.unset_stack_reads(), std::less_equal{})) {
    return "it reads stack bytes that may be unset";
  }
  if (endangers_spills(before, after)) return "a kernel may delete a spill that it needs, as that of a fast call";
  return std::nullopt;
}

}  // namespace bpftrim
