#include "proof/specialize/constant_folder.h"

#include "bpf/loader_shapes.h"
#include "bpf/semantics.h"
#include "elf/file/byte_access.h"
#include "proof/specialize/control_block.h"

namespace bpftrim {

using Kind = Known::Kind;

std::optional<Known> ConstantFolder::in(Reg reg) const {
  const Known* known = state_.find({reg});
  return known == nullptr ? std::nullopt : std::optional(*known);
}

std::optional<Known> ConstantFolder::operand(const Insn& insn) const {
  if (is_placeholder(insn)) return std::nullopt;
  return insn.src == kNoReg ? Known{.value = static_cast<std::uint64_t>(insn.imm)} : in(insn.src);
}

std::optional<Known> ConstantFolder::computed(const Insn& insn) const {
  if (insn.is_copy()) return in(insn.src);
  std::optional<Known> left = insn.op == Op::Alu && is_move(insn.alu) ? Known{} : in(insn.dst);
  const std::optional<Known> right = operand(insn);
  if (!left || !right || !right->is_number()) return std::nullopt;
  if (!left->is_number() && !(insn.is(Alu::Add) && insn.size == 8)) return std::nullopt;
  ConcreteDomain domain;
  left->value = compute(domain, insn, left->value, right->value);
  left->kind = std::max(left->kind, right->kind);
  return left;
}

std::optional<Known> ConstantFolder::address(const Insn& insn) const {
  const auto addend = static_cast<std::uint64_t>(insn.imm);
  if (insn.ref == kNoRef) return Known{.value = addend};
  if (plan_.code().environment().reference(insn.ref).kind != RefKind::Global) return std::nullopt;
  const LinkTarget& target = plan_.survey->linkage.functions[plan_.function].targets[insn.ref - 1];
  // Loaders disagree on an addend to a variable's own symbol.
  if (addend != 0 && !plan_.code().environment().reference(insn.ref).name.starts_with('.')) return std::nullopt;
  const auto next = plan_.given->lower_bound({target.index, 0});
  if (next == plan_.given->end() || next->first.first != target.index) return std::nullopt;
  return Known{Kind::Constant, target.offset + addend, static_cast<std::uint32_t>(target.index)};
}

std::optional<Known> ConstantFolder::on_stack(Place place) const {
  for (const auto& [holder, known] : state_.known) {
    if (holder == place) return known;
    if (holder.is_register() || !known.is_number()) continue;
    if (holder.begin <= place.begin && place.begin + place.size <= holder.begin + holder.size)
      return Known{known.kind, known.value >> 8 * (place.begin - holder.begin) & size_mask(place.size)};
  }
  return std::nullopt;
}

std::optional<Bytes> ConstantFolder::frame_bytes(int offset, std::size_t size) const {
  Bytes bytes;
  for (int byte = kStackSize + offset; bytes.size() < size; ++byte) {
    const std::optional<Known> known = on_stack(Place::on_stack(byte, 1));
    if (!known) return std::nullopt;
    bytes.push_back(known->value);
  }
  return bytes;
}

std::optional<std::uint64_t> ConstantFolder::read_through(const Known& pointer, const Insn& load) {
  const std::uint64_t offset = pointer.value + load.off;
  if (pointer.kind == Kind::Constant) {
    Bytes bytes;
    while (bytes.size() < load.size) {
      const auto given = plan_.given->find({pointer.base, offset + bytes.size()});
      if (given == plan_.given->end()) return std::nullopt;
      bytes.push_back(given->second);
    }
    return number_at(bytes, 0, load.size);
  }
  if (pointer.model == nullptr || !lies_within(offset, load.size, pointer.model->shape().value_size))
    return std::nullopt;
  if (pointer.kind == Kind::Copy) return number_at(tables_, pointer.base + offset, load.size);
  const KeyClass& uniform = pointer.model->uniform;
  if (number_at(uniform.mask, offset, load.size) != size_mask(load.size)) return std::nullopt;
  reliance_.uniform.insert(pointer.model);
  return number_at(uniform.value, offset, load.size);
}

std::optional<Known> ConstantFolder::loaded(Position at) {
  const Insn& load = plan_.code()[at];
  const Footprint& footprint = plan_.code().footprint(at);
  std::optional<Known> known;
  if (footprint.space == Space::Stack) {
    known = on_stack(footprint.place());
  } else if (const std::optional<Place> word = control_block_access(plan_.code(), at)) {
    known = on_stack(*word);
  } else if (const std::optional<Known> pointer = in(load.src)) {
    if (const auto value = read_through(*pointer, load)) known = Known{Kind::Folded, *value};
    if (known) reliance_.folded_loads.insert(at);
  }
  ConcreteDomain domain;
  if (known && load.sign_extends) known->value = sign_extend(domain, known->value, load.size);
  return known;
}

Insn ConstantFolder::step(Position at) {
  const Insn& insn = plan_.code()[at];
  const Footprint& footprint = plan_.code().footprint(at);
  // A loader changes an instruction that has a CO-RE record, an application one that is a placeholder, and the kernel
  // one that may compute on an arena pointer.
  std::optional<Known> result;
  if (insn.op == Op::LoadImm && !is_placeholder(insn)) result = address(insn);
  if (insn.op == Op::Load && insn.ref == kNoRef) result = loaded(at);
  if ((insn.op == Op::Alu || insn.op == Op::Swap) && insn.ref == kNoRef && !footprint.is_wide) result = computed(insn);
  std::optional<Known> stored = insn.op == Op::Store && footprint.space == Space::Stack ? operand(insn) : std::nullopt;
  const std::optional<Place> word = insn.op == Op::Store ? control_block_access(plan_.code(), at) : std::nullopt;
  const std::optional<Known> passed = word && !plan_.survey->is_first_edition ? operand(insn) : std::nullopt;

  std::erase_if(state_.known, [&](const auto& entry) {
    const Place place = entry.first;
    if (place.is_register()) return (writes(insn) & reg_bit(place.reg)) != 0;
    if (is_in_control_block(place)) return may_change_control_block(plan_.code(), at, place);
    for (const StackSpan& span : footprint.spans()) {
      if (span.use != StackSpan::Use::Read && (span.bytes() & place.bytes()).any()) return true;
    }
    return false;
  });
  state_.is_guarded &= insn.op != Op::Call;
  if (stored && stored->is_number()) stored->value &= size_mask(insn.size);
  if (stored && (stored->is_number() || insn.size == 8)) state_.known[footprint.place()] = *stored;
  if (word && passed && passed->is_number()) state_.known[*word] = {passed->kind, passed->value & size_mask(insn.size)};
  if (result) state_.known[{insn.dst}] = *result;

  if (!result || result->kind != Kind::Folded) return insn;
  Insn constant = make_constant(insn.dst, result->value);
  constant.origin = insn.origin;
  return constant;
}

std::optional<bool> ConstantFolder::decide(const Insn& branch) const {
  if (branch.op != Op::Branch) return std::nullopt;
  const std::optional<Known> left = in(branch.dst);
  const std::optional<Known> right = operand(branch);
  if (!left || !right || !right->is_number()) return std::nullopt;
  if (left->kind == Kind::Copy || left->kind == Kind::Entry) {
    const bool tests_for_null = right->value == 0 && branch.size == 8 && branch.cond <= Cond::Ne;
    return tests_for_null ? std::optional(branch.cond == Cond::Ne) : std::nullopt;
  }
  if (std::max(left->kind, right->kind) != Kind::Folded) return std::nullopt;
  ConcreteDomain domain;
  return is_taken(domain, branch, left->value, right->value) != 0;
}

}  // namespace bpftrim
