#include "bpf/types.h"

#include <linux/bpf.h>

#include <bit>
#include <cstddef>
#include <utility>

#include "bpf/helpers.h"
#include "bpf/kernel_cast.h"
#include "bpf/loader_shapes.h"

namespace bpftrim {
namespace {

using namespace kind;

Type some(unsigned kinds) { return {.kinds = static_cast<Kinds>(kinds)}; }

Type exactly(Kinds kinds, std::int64_t value) {
  if (!std::in_range<std::int32_t>(value)) return some(kinds);
  return {.kinds = kinds, .exact = true, .value = static_cast<std::int32_t>(value)};
}

Type moved_if(Type type, bool is_moved) {
  type.is_moved = is_moved && (type.kinds & kPointers) == kContext;
  return type;
}

Type joined(Type a, Type b) { return a == b ? a : moved_if(some(a.kinds | b.kinds), a.is_moved || b.is_moved); }

/// A safe program reads no register that it has not written.
Type once_read(Type type) { return type.may_be(kUnset) ? some((type.kinds & ~kUnset) | kNumber) : type; }

Type sum_type(Type a, Type b) {
  if (b.is_exact(kStack)) std::swap(a, b);
  if ((a.is_exact(kStack) || a.is_exact(kNumber)) && b.is_exact(kNumber)) {
    return exactly(a.kinds, std::int64_t{a.value} + b.value);
  }
  if (a == kCastPointer && b.kinds == kNumber) return a;
  // No verifier adds two pointers, so whatever is added to a sure pointer is a number.
  const unsigned frame = (a.kinds | b.kinds) & kStack;
  if (!a.may_be(kNumber) && b.may_be(kNumber)) return some(a.kinds | frame);
  if (!b.may_be(kNumber) && a.may_be(kNumber)) return some(b.kinds | frame);
  return some(a.kinds | b.kinds);
}

Type alu_type(const Insn& insn, const TypeState& types) {
  const Type dst = insn.op == Op::Alu && is_move(insn.alu) ? Type{} : types.regs[insn.dst];
  Type operand = may_be_patched(insn) ? Type{} : exactly(kNumber, insn.imm);
  if (insn.src != kNoReg) operand = types.regs[insn.src];

  if (insn.is(Alu::Mov) && (insn.size == 8 || (operand.is_exact(kNumber) && operand.value >= 0))) return operand;
  if (insn.is(Alu::Add) && insn.size == 8) return moved_if(sum_type(dst, operand), true);
  if (insn.is(Alu::Sub) && insn.size == 8) {
    if (dst.kinds == kPacket && operand.kinds == kPacket) return {};
    return moved_if(some(dst.kinds | (operand.kinds & kStack) | (operand.may_be(kPointers) ? kNumber : 0)), true);
  }
  // A compiler may write a small offset into an aligned variable as an OR.
  if (insn.is(Alu::Or) && insn.size == 8 && dst.is_exact(kStack) && operand.is_exact(kNumber) && operand.value >= 0 &&
      operand.value < kFrameAlignment) {
    return exactly(kStack, dst.value | operand.value);
  }
  // Arena pointers, which are foreign, survive any arithmetic.
  return some(kNumber | ((dst.kinds | operand.kinds) & (kStack | kForeign)));
}

Type constant_type(const Insn& insn, const Environment& environment) {
  if (insn.ref == kNoRef) return is_placeholder(insn) ? Type{} : exactly(kNumber, insn.imm);
  switch (environment.reference(insn.ref).kind) {
    case RefKind::Map: return insn.imm == 0 ? exactly(kMap, insn.ref) : some(kMap);
    case RefKind::Global: return some(kShared);
    case RefKind::Core: return {};
    default: return some(kNumber | kForeign);
  }
}

Type loaded_type(const Insn& insn, const Footprint& footprint, const TypeState& types, Hook hook) {
  if (footprint.space == Space::Stack) {
    const Type slot = types.slots[footprint.spans()[0].begin / 8];
    return insn.size == 8 ? slot : some(kNumber | (slot.kinds & kStack));
  }
  if (types.regs[insn.src] == kCastPointer) return {};
  if (footprint.space == Space::Packet || (types.regs[insn.src].kinds == kContext && hook == Hook::Numbers)) return {};
  if (loads_packet_pointer(insn, footprint, hook)) return some(kPacket);
  if (may_load_packet_pointer(insn, types.regs[insn.src], hook) || (footprint.has_moved_context && footprint.is_wide))
    return some(kNumber | kForeign);
  if (insn.size < 8 && insn.ref == kNoRef) return {};
  return some(footprint.space == Space::Unknown ? kAnything : kNumber | kForeign);
}

Type returned_type(const Insn& insn, const TypeState& types, const Environment& environment) {
  if (insn.op == Op::LoadPacket) return {};
  if (cast_part_of(insn, environment) == CastPart::Call) return kCastPointer;
  const Prototype* prototype = prototype_of(insn);
  if (prototype == nullptr) return some(kAnything);
  if (prototype->returns >= Returns::Word) return {};
  const bool is_value = prototype->returns == Returns::MapValue && types.regs[1].is_exact(kMap) &&
                        has_plain_values(environment.reference(types.regs[1].value).map.type);
  return some(kNumber | (is_value ? kShared : kForeign));
}

void write_stack(TypeState& types, const Insn& insn, const StackSpan& span) {
  Type stored = insn.op == Op::Store && insn.src != kNoReg ? types.regs[insn.src] : Type{};
  if (insn.op == Op::Store && insn.src == kNoReg && !is_placeholder(insn)) stored = exactly(kNumber, insn.imm);
  const bool writes_numbers = prototype_of(insn) != nullptr;
  for (int slot = span.begin / 8; slot * 8 < span.begin + span.size; ++slot) {
    Type& type = types.slots[slot];
    const bool covered = slot * 8 >= span.begin && slot * 8 + 8 <= span.begin + span.size;
    if (span.use == StackSpan::Use::Update) {
      type = some(type.kinds | (writes_numbers ? kNumber : kAnything));
    } else {
      type = covered ? stored : some(kNumber | ((type.kinds | stored.kinds) & kStack));
    }
  }
  types.stored |= span.bytes();
  if (span.vague) return;
  types.unset &= ~span.bytes();
  const bool spills = insn.op == Op::Store && span.begin % 8 == 0 && stored != exactly(kNumber, 0);
  for (int slot = span.begin / 8; slot * 8 < span.begin + span.size; ++slot)
    types.spilled = (types.spilled & ~(std::uint64_t{1} << slot)) | std::uint64_t{spills} << slot;
}

}  // namespace

TypeState TypeState::at_entry(const Environment& environment) {
  TypeState types;
  types.unset.set();
  types.regs.fill(some(kUnset));
  types.regs[kFramePointer] = exactly(kStack, 0);
  types.regs[1] = some(kContext);
  if (environment.hook == Hook::Unknown) {
    for (Reg reg = 1; reg <= 5; ++reg) types.regs[reg] = some(kAnything | (reg == 1 ? 0 : kUnset));
  }
  return types;
}

bool TypeState::join(const TypeState& other) {
  bool changed = (other.escaped && !escaped) || (other.unset & ~unset).any() || (other.stored & ~stored).any() ||
                 (other.spilled & ~spilled) != 0;
  stored |= other.stored;
  spilled |= other.spilled;
  escaped |= other.escaped;
  unset |= other.unset;
  const auto widen = [&](Type& mine, Type theirs) {
    const Type both = joined(mine, theirs);
    changed |= both != mine;
    mine = both;
  };
  for (Reg reg = 0; reg < kRegisterCount; ++reg) widen(regs[reg], other.regs[reg]);
  for (int slot = 0; slot < kStackSlots; ++slot) widen(slots[slot], other.slots[slot]);
  return changed;
}

bool loads_address(const Insn& insn, const Environment& environment) {
  // The reference and the addend must fit into the name of an unknown.
  if (insn.op != Op::LoadImm || insn.ref == kNoRef || insn.ref > 0xffff || !std::in_range<std::uint32_t>(insn.imm))
    return false;
  const RefKind referent = environment.reference(insn.ref).kind;
  return referent == RefKind::Map || referent == RefKind::Global || referent == RefKind::Extern;
}

bool loads_packet_pointer(const Insn& load, const Footprint& footprint, Hook hook) {
  return footprint.space == Space::Context && !footprint.has_moved_context &&
         (hook == Hook::Xdp || hook == Hook::SocketBuffer) && may_load_packet_pointer(load, some(kContext), hook);
}

PacketFields packet_fields_of(Hook hook) {
  if (hook == Hook::Xdp) return {offsetof(xdp_md, data), offsetof(xdp_md, data_end)};
  return {offsetof(__sk_buff, data), offsetof(__sk_buff, data_end)};
}

bool may_load_packet_pointer(const Insn& load, Type base, Hook hook) {
  if (load.size != 4 || !base.may_be(kContext) || hook == Hook::Numbers) return false;
  const auto at = [&](std::size_t offset) { return std::cmp_equal(load.off, offset); };
  const bool in_socket_buffer =
      at(offsetof(__sk_buff, data)) || at(offsetof(__sk_buff, data_end)) || at(offsetof(__sk_buff, data_meta));
  const bool in_xdp = at(offsetof(xdp_md, data)) || at(offsetof(xdp_md, data_end)) || at(offsetof(xdp_md, data_meta));
  return in_socket_buffer || (in_xdp && hook != Hook::SocketBuffer);
}

void advance(TypeState& types, const Insn& insn, const Footprint& footprint, const Environment& environment) {
  types.escaped |= footprint.leaks_frame;
  for (RegSet rest = reads(insn); rest != 0; rest &= rest - 1) {
    Type& type = types.regs[std::countr_zero(rest)];
    type = once_read(type);
  }
  for (const StackSpan& span : footprint.spans()) {
    if (span.use != StackSpan::Use::Read) write_stack(types, insn, span);
  }
  switch (insn.op) {
    case Op::Alu:
    case Op::Swap: types.regs[insn.dst] = alu_type(insn, types); break;
    case Op::LoadImm: types.regs[insn.dst] = constant_type(insn, environment); break;
    case Op::Load: types.regs[insn.dst] = loaded_type(insn, footprint, types, environment.hook); break;
    case Op::Cast: types.regs[insn.dst] = some(kNumber | kForeign | (types.regs[insn.src].kinds & kStack)); break;
    case Op::Atomic:
      for (Reg reg = 0; reg < kRegisterCount; ++reg) {
        if ((writes(insn) & reg_bit(reg)) != 0) types.regs[reg] = some(kAnything);
      }
      break;
    case Op::Call:
    case Op::LoadPacket:
      types.regs[0] = returned_type(insn, types, environment);
      for (Reg reg = 1; reg <= 5; ++reg) types.regs[reg] = some(kUnset);
      if (insn.op == Op::Call && insn.callee != Callee::Helper) types.regs[2] = some(kAnything | kUnset);
      break;
    default: break;
  }
}

}  // namespace bpftrim
