#include "prove/safety.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/assembly.h"
#include "isa/encoding.h"
#include "model/loader_shapes.h"

namespace bpftrim {
namespace {

bool exists(Place place) {
  if (place.is_register()) return place.reg < kRegisterCount;
  return place.begin >= 0 && place.size >= 1 && place.size <= 8 && place.begin + place.size <= kStackSize;
}

bool is_well_formed(const Cut& cut) {
  RegSet claimed = reg_bit(kFramePointer);
  for (const Agreement& agreed : cut.registers) {
    if (agreed.reg >= kRegisterCount || agreed.source >= kRegisterCount || (claimed & reg_bit(agreed.reg)) != 0)
      return false;
    claimed |= reg_bit(agreed.reg);
  }
  return std::ranges::all_of(cut.facts, [](const Fact& fact) {
    return exists(fact.place) && (fact.kind < Fact::Kind::Offset || exists(fact.other));
  });
}

/// Whether a loader could patch such an instruction, which is all that the symbolic machine treats as an event.
bool can_be_patched(const Insn& insn) {
  return insn.op == Op::LoadImm || insn.op == Op::Call || insn.accesses_memory() ||
         (insn.op == Op::Alu && insn.src == kNoReg);
}

}  // namespace

std::optional<std::string> form_problem(const TypedCode& before, const Step& step, const Rules& rules) {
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
    if (position >= before.code().size() || !is_well_formed(cut))
      return fmt::format("its cut at {} is malformed", position);
    if (position == 0 && cut != Cut{}) return "it claims something of the function's entry";
  }
  return std::nullopt;
}

std::optional<std::string> safety_problem(const TypedCode& before, const TypedCode& after) {
  if (after.graph().order().size() != after.graph().blocks().size()) return "it leaves instructions unreachable";
  if (after.stack_depth() > before.stack_depth()) return "it deepens the stack";
  if (after.unset_register_reads() > before.unset_register_reads() ||
      after.invalid_register_reads() > before.invalid_register_reads()) {
    return "it reads a register that may be unset";
  }
  if (!std::ranges::equal(after.unset_stack_reads(), before.unset_stack_reads(), std::less_equal{})) {
    return "it reads stack bytes that may be unset";
  }
  std::vector<std::string> lost;
  std::ranges::set_difference(loader_shapes(before.code(), before.environment()),
                              loader_shapes(after.code(), after.environment()), std::back_inserter(lost));
  if (!lost.empty()) return fmt::format("it breaks up {}, which loaders look for", lost.front());
  return std::nullopt;
}

}  // namespace bpftrim
