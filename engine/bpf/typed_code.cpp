#include "bpf/typed_code.h"

#include <algorithm>
#include <bit>

namespace bpftrim {

TypedCode::TypedCode(Code code, std::shared_ptr<const Environment> environment)
    : code_(std::move(code)),
      environment_(std::move(environment)),
      graph_(code_),
      heads_(graph_.blocks().size()),
      footprints_(code_.size()) {
  heads_[0] = TypeState::at_entry(*environment_);
  graph_.flow_forward(0, [&](BlockId id, auto again) {
    const Block& block = graph_[id];
    TypeState types = *heads_[id];
    for (Position at = block.body; at < block.end; ++at) {
      footprints_[at] = footprint_of(code_[at], types, *environment_);
      advance(types, code_[at], footprints_[at], *environment_);
    }
    for (const auto& successor : {block.next, block.taken}) {
      if (!successor) continue;
      std::optional<TypeState>& head = heads_[*successor];
      const bool is_new = !head;
      if (is_new) head = types;
      if (is_new || head->join(types)) again(*successor);
    }
  });
  for (const BlockId id : graph_.order()) survey(graph_[id], *heads_[id]);
}

TypeState TypedCode::types_at(Position at) const {
  const BlockId id = graph_.block_at(at);
  TypeState types = heads_[id].value();
  for (Position before = graph_[id].body; before < at; ++before) {
    advance(types, code_[before], footprints_[before], *environment_);
  }
  return types;
}

void TypedCode::survey(const Block& block, TypeState types) {
  for (Position at = block.body; at < block.end; ++at) {
    const Insn& insn = code_[at];
    for (RegSet rest = reads(insn); rest != 0; rest &= rest - 1) {
      const Type type = types.regs[std::countr_zero(rest)];
      if (type.may_be(kind::kUnset)) ++unset_register_reads_;
      if (type.kinds == kind::kUnset) ++invalid_register_reads_;
    }
    for (const StackSpan& span : footprints_[at].spans()) {
      if (span.vague) continue;
      stack_depth_ = std::max(stack_depth_, kStackSize - span.begin);
      for (int byte = span.begin; span.use == StackSpan::Use::Read && byte < span.begin + span.size; ++byte) {
        if (types.unset[byte]) ++unset_stack_reads_[byte];
      }
    }
    if (insn.op == Op::Store && insn.size < 8 && footprints_[at].space == Space::Stack) {
      const int slot = footprints_[at].place().begin / 8;
      const bool is_spill = (types.spilled >> slot & 1) != 0;
      stores_into_spills_ += is_spill ? 1 : 0;
      stores_into_pointers_ += is_spill && types.slots[slot].may_be(kind::kPointers) ? 1 : 0;
    }
    advance(types, insn, footprints_[at], *environment_);
    // A callee may be the only one to touch the bytes that it is pointed at.
    if (insn.op == Op::Alu && types.regs[insn.dst].is_exact(kind::kStack)) {
      stack_depth_ = std::max(stack_depth_, -std::max(types.regs[insn.dst].value, -kStackSize));
    }
  }
}

}  // namespace bpftrim
