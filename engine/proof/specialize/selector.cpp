#include <linux/bpf.h>

#include <bit>

#include "elf/inner_maps.h"
#include "proof/checking.h"
#include "proof/specialize/block_writer.h"

// Several maps may reach one call: the program chooses among them, passes one to a function, or has it from a map of
// maps. Only a privileged program may compare pointers, and to copy the code from the choice to the call would cost
// hundreds of instructions. So the choice leaves a number in a spare slot, the selector, and the call tests that.
//
//   upper half   one more than the map's index among the survey's uses, or zero for any map
//   lower half   for an inner map, its key in the outer one
//
// `Known::Kind::Selected` says of a place that the selector describes the map in it. A choice establishes that for its
// result, and ends it for all others. A call of a function passes the selector in a register that the callee does not
// read, and every call of that function must.
//
// Compilers write "the inner map, or else this one" as a load of the second, and a conditional copy of the first. So
// the selector of an inner map can wait in another slot, until a copy chooses it. That is `Known::Kind::Inner`.
//
// An inner map stays the one under its key for as long as a run holds it: the kernel lets an update of the outer map
// return only when all runs that began before it have ended, and the guard is off until then.

namespace bpftrim {

AbstractState FunctionPlan::state_at_entry() const {
  AbstractState state;
  if (selector.received) state.known[{*selector.received}] = {Known::Kind::Selected};
  return state;
}

Code selector_prologue(const FunctionPlan& plan) {
  if (!plan.selector.received) return {};
  return {make_store(8, kFramePointer, selector_slot(plan.spare_slot().value()), reg_operand(kSelectorArgument))};
}

bool ResidualBlockWriter::is_selected(Reg reg) const {
  const Known* known = state_.find({reg});
  return known != nullptr && *known == Known{Known::Kind::Selected};
}

std::uint32_t ResidualBlockWriter::number_of(const MapUse& use) const { return &use - plan_.survey->uses.data() + 1; }

void ResidualBlockWriter::load_map_number() {
  add({make_load(8, 0, kFramePointer, selector_slot(plan_.spare_slot().value())),
       make_alu(Alu::Rsh, 8, 0, imm_operand(32))});
}

void ResidualBlockWriter::store_selector(Reg word, Known::Kind kind) {
  const std::int16_t spare = plan_.spare_slot().value();
  add(make_store(8, kFramePointer, kind == Known::Kind::Inner ? inner_slot(spare) : selector_slot(spare),
                 reg_operand(word)));
  std::erase_if(state_.known, [&](const auto& each) { return each.second.kind == kind; });
  chosen_ = {kind};
}

void ResidualBlockWriter::write_choice(const Insn& insn) {
  const ObjectSurvey& survey = *plan_.survey;
  const Known::Kind kind = plan_.selector.choices.contains(at_) ? Known::Kind::Selected : Known::Kind::Inner;
  if (insn == make_helper_call(BPF_FUNC_map_lookup_elem)) {
    const MapUse* outer = survey.map_in(plan_.function, at_, 1);
    const MapUse* inner = outer == nullptr ? nullptr : survey.use_of(inner_name(outer->definition.name));
    require(inner != nullptr && plan_.code().types_at(at_).regs[2].is_exact(kind::kStack),
            "a choice gives no known map");
    add(make_constant(3, std::uint64_t{number_of(*inner)} << 32));
    // The inner maps of any other outer map have no snapshot.
    if (const std::uint32_t size = inner->outer_key_size; size <= 4 && std::has_single_bit(size)) {
      // Loads from the stack must be aligned, and a key need not be.
      const std::uint8_t piece = plan_.code().types_at(at_).regs[2].value % static_cast<int>(size) == 0 ? size : 1;
      for (std::uint32_t offset = 0; offset < size; offset += piece) {
        add(make_load(piece, 4, 2, static_cast<std::int16_t>(offset)));
        if (offset != 0) add(make_alu(Alu::Lsh, 8, 4, imm_operand(std::int64_t{8} * offset)));
        add(make_alu(Alu::Or, 8, 3, reg_operand(4)));
      }
    }
    return store_selector(3, kind);
  }
  const bool is_copy = insn.is_copy() && insn.dst != insn.src;
  if (const MapUse* map =
          is_copy ? survey.map_in(plan_.function, at_, insn.src) : survey.map_loaded_by(plan_.function, insn)) {
    add(make_constant(insn.dst, std::uint64_t{number_of(*map)} << 32));
    return store_selector(insn.dst, kind);
  }
  require(is_copy, "a choice gives no known map");
  if (const Known* source = state_.find({insn.src}); source != nullptr && *source == Known{Known::Kind::Inner}) {
    add(make_load(8, insn.dst, kFramePointer, inner_slot(plan_.spare_slot().value())));
    store_selector(insn.dst, kind);
  }
}

void ResidualBlockWriter::pass_selector(Reg argument) {
  if (is_selected(argument))
    return add(make_load(8, kSelectorArgument, kFramePointer, selector_slot(plan_.spare_slot().value())));
  const MapUse* map = plan_.survey->map_in(plan_.function, at_, argument);
  add(make_constant(kSelectorArgument, map == nullptr ? 0 : std::uint64_t{number_of(*map)} << 32));
}

}  // namespace bpftrim
