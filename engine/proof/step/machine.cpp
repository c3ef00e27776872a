#include "proof/step/machine.h"

#include <algorithm>

#include "bpf/frozen_data.h"
#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"
#include "proof/step/kernel_reads.h"
#include "proof/step/map_entries.h"

namespace bpftrim {
namespace {

using unknown::Family;

/// What of an instruction must stay as it is, once its operands are compared by value.
Insn shape_of(Insn insn, bool is_plain = true) {
  if (insn.op == Op::Store && is_plain) {
    insn.src = kNoReg;
    insn.imm = 0;
  }
  if (insn.src != kNoReg) insn.src = 0;
  insn.dst = kNoReg;
  insn.label = 0;
  return insn;
}

}  // namespace

SymbolicMachine::SymbolicMachine(Terms& terms, const TypeState& types, const Environment& environment,
                                 const Rules& rules)
    : terms_(&terms),
      environment_(&environment),
      merges_shared_(rules.merge_shared),
      reads_directly_(rules.direct_reads),
      types_(types) {
  regs_[kFramePointer] = terms.variable(unknown::name(Family::Register, kFramePointer));
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    regs_[reg] = value_of(types.regs[reg]).value_or(terms.variable(unknown::name(Family::Register, reg)));
  }
  for (int slot = 0; slot < kStackSlots; ++slot) {
    stack_.store(slot * 8, 8, value_of(types.slots[slot]).value_or(terms.variable(unknown::name(Family::Slot, slot))));
  }
}

std::optional<Term> SymbolicMachine::value_of(Type type) {
  if (type.is_exact(kind::kNumber)) return constant(type.value);
  if (type.is_exact(kind::kStack)) return apply(Prim::Add, regs_[kFramePointer], constant(type.value));
  return std::nullopt;
}

// The new code's kinds need not be right, since each of its accesses is compared with one of the old code's. Its exact
// types must be, so a value that may differ loses its own.
SymbolicMachine SymbolicMachine::counterpart(RegSet differing_registers, const StackSet& differing_stack,
                                             const Cut& cut) const {
  SymbolicMachine other = *this;
  other.unseen_words_ = 1U << 31;
  const auto junk = [&](Reg reg) { return terms_->variable(unknown::name(Family::DifferingRegister, reg)); };
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    if ((differing_registers & reg_bit(reg)) == 0) continue;
    other.regs_[reg] = junk(reg);
    other.types_.regs[reg] = {.kinds = types_.regs[reg].kinds};
  }
  for (const Agreement& agreed : cut.registers) {
    const Term same = other.apply(Prim::And, agreed_word(agreed), other.constant(agreed.bits));
    other.regs_[agreed.reg] =
        other.apply(Prim::Or, same, other.apply(Prim::And, junk(agreed.reg), other.constant(~agreed.bits)));
    Type type = types_.regs[agreed.source];
    if (agreed.addend != kNoReg) type = {.kinds = static_cast<Kinds>(type.kinds | types_.regs[agreed.addend].kinds)};
    other.types_.regs[agreed.reg] = ~agreed.bits == 0 ? type : Type{.kinds = type.kinds};
  }
  const StackSet differing = differing_stack & ~cut.stack;
  for (int slot = 0; differing.any() && slot < kStackSlots; ++slot) {
    if ((differing & stack_bytes(slot * 8, 8)).none()) continue;
    other.stack_.set_slot(slot, terms_->variable(unknown::name(Family::DifferingSlot, slot)), differing);
    other.types_.slots[slot] = {.kinds = types_.slots[slot].kinds};
  }
  for (const auto& [place, source] : cut.transfers) {
    other.stack_.store(place.begin, place.size, read(source));
    const Type type = types_.slots[source.begin / 8];
    Type& slot = other.types_.slots[place.begin / 8];
    slot = place.size == 8 ? type : Type{.kinds = static_cast<Kinds>(slot.kinds | type.kinds)};
  }
  return other;
}

Term SymbolicMachine::agreed_word(const Agreement& agreed) const {
  return agreed.addend == kNoReg ? get(agreed.source) : apply(Prim::Add, get(agreed.source), get(agreed.addend));
}

Term SymbolicMachine::address(const Insn& load) const {
  return terms_->variable(unknown::name(Family::Address, 0, std::uint64_t{load.ref} << 32 | load.imm));
}

void SymbolicMachine::build_in(const Fact& fact) {
  const Place place = fact.place;
  const Type type = place.is_register() ? types_.regs[place.reg] : types_.slots[place.begin / 8];
  if (fact.kind == Fact::Kind::Entry) entries_.push_back(entry_in(fact));
  if (fact.kind == Fact::Kind::Range || fact.kind == Fact::Kind::Entry || type.exact) return;
  Term value = apply(Prim::Or, apply(Prim::And, read(place), constant(~fact.a)), constant(fact.b));
  if (fact.kind == Fact::Kind::Offset) value = apply(Prim::Add, read(fact.other), constant(fact.a));
  if (fact.kind == Fact::Kind::Answer) value = fixed_answer(fact.a);
  if (place.is_register()) {
    set(place.reg, value);
  } else {
    stack_.store(place.begin, place.size, value);
  }
}

bool SymbolicMachine::points_to_frozen_data(Term pointer, int size) const {
  const auto [base, offset] = terms_->split_sum(pointer);
  const Node& node = (*terms_)[base];
  // The name of an address holds its reference and its addend.
  const std::uint64_t place = node.value >> 16;
  if (node.kind != Node::Kind::Variable || node.value != unknown::name(Family::Address, 0, place)) return false;
  return is_frozen(environment_->reference(place >> 32), static_cast<std::int64_t>((place & size_mask(4)) + offset),
                   size);
}

// Loads of other sizes or through other terms are unrelated unknowns, which only proves less.
Term SymbolicMachine::frozen_word(Term pointer, int size) const {
  const Term word = terms_->variable(unknown::name(Family::Frozen, size, static_cast<std::uint64_t>(pointer)));
  return zero_extend(*terms_, word, size);
}

Term SymbolicMachine::held_word(const HeldAddress& held, CodeView code) const {
  if (code[held.line].op == Op::LoadImm) return address(code[held.line]);
  const std::vector<Position> recipe = frozen_recipe(code, held.line, *environment_);
  const Insn& load = code[recipe.at(1)];
  Term word = frozen_word(apply(Prim::Add, address(code[recipe[0]]), constant(load.off)), load.size);
  for (const Position line : std::span(recipe).subspan(2))
    word = compute(*terms_, code[line], word, code[line].src == kNoReg ? constant(code[line].imm) : word);
  return word;
}

void SymbolicMachine::hold(const HeldAddress& held, CodeView code) {
  set(held.reg, held_word(held, code));
  if (code[held.line].op == Op::LoadImm) addresses_.push_back(get(held.reg));
}

// The first load on a path stays an event: a loader may poison it, and it is what ties a map to the program.
// Neither holds of frozen data, which counts only through its values.
void SymbolicMachine::run_address_load(const Insn& insn) {
  if (met_frozen_data_ != nullptr && loads_frozen_address(insn, *environment_)) {
    *met_frozen_data_ = true;
  } else if (std::ranges::count(addresses_, address(insn)) == 0) {
    raise(shape_of(insn), {}, false);
  }
  set(insn.dst, addresses_.emplace_back(address(insn)));
}

Term SymbolicMachine::read(Place place) const {
  return place.is_register() ? get(place.reg) : stack_.load(*terms_, place.begin, place.size);
}

Term SymbolicMachine::result(int index, Family family) {
  return terms_->variable(unknown::name(family, index, events_.size()));
}

void SymbolicMachine::raise(const Insn& shape, std::vector<Term> operands, bool reaches_memory) {
  events_.push_back({shape, std::move(operands)});
  if (renews_kernel_memory(shape)) {
    // Such an event compares the memories, in whatever order they were written.
    if (reaches_memory && has_kernel_memory()) kernel_epoch_ = 0;
    renew_kernel_memory();
  }
  if (!reaches_memory) return;
  events_.back().memories = {std::move(packet_), std::move(shared_)};
  packet_epoch_ = events_.size();
  packet_ = SymbolicMemory(2 * events_.size());
  shared_ = SymbolicMemory(2 * events_.size() + 1);
}

Term SymbolicMachine::load(Term address, int size) {
  if (footprint_.space == Space::Stack) return stack_.load(*terms_, footprint_.spans()[0].begin, size);
  if (footprint_.space == Space::Packet) return packet_.load(*terms_, address, size);
  return load_shared(address, size);
}

Term SymbolicMachine::load_shared(Term address, int size) {
  if (met_frozen_data_ != nullptr && points_to_frozen_data(address, size)) {
    *met_frozen_data_ = true;
    return frozen_word(address, size);
  }
  if (merges_shared_) return shared_.load(*terms_, address, size);
  raise({.op = Op::Load, .size = static_cast<std::uint8_t>(size)}, {address}, false);
  return zero_extend(*this, result(0), size);
}

void SymbolicMachine::store(Term address, int size, Term value) {
  if (footprint_.space == Space::Stack) {
    stack_.store(footprint_.spans()[0].begin, size, value);
  } else if (footprint_.space == Space::Packet) {
    packet_.store(*terms_, address, size, value);
    renew_kernel_memory(address, size, value);
  } else {
    store_shared(address, size, value);
  }
}

void SymbolicMachine::store_shared(Term address, int size, Term value) {
  if (merges_shared_) {
    shared_.store(*terms_, address, size, value);
    renew_kernel_memory(address, size, value);
  } else {
    raise({.op = Op::Store, .size = static_cast<std::uint8_t>(size)}, {address, zero_extend(*this, value, size)},
          false);
  }
}

bool SymbolicMachine::is_ordinary(const Insn& insn) const {
  if (may_be_patched(insn) || (insn.op == Op::Alu && footprint_.is_wide)) return false;
  if (insn.op == Op::Atomic)
    return splits_atomic_adds_ && insn.imm == atomic_op::kAdd && footprint_.space == Space::Shared;
  if (insn.accesses_memory()) return footprint_.space != Space::Context && footprint_.space != Space::Unknown;
  return insn.op == Op::Alu || insn.op == Op::Swap || insn.op == Op::LoadImm;
}

void SymbolicMachine::run(const Insn& insn) {
  if (insn.op == Op::Label || insn.op == Op::Jump) return;
  if (!entries_.empty() && may_change_entries(insn)) entries_.clear();
  footprint_ = footprint_of(insn, types_, *environment_);
  if (footprint_.space != Space::None && footprint_.space != Space::Stack && insn.op != Op::Load)
    context_loads_.clear();
  if (is_ordinary(insn) && insn.op == Op::Alu && is_shift(insn.alu) && insn.src != kNoReg) {
    run_variable_shift(insn);
  } else if (is_ordinary(insn)) {
    execute(*this, insn);
  } else if (run_direct_read_line(insn)) {
    // It raises no event.
  } else if (insn.op == Op::Alu && !footprint_.is_wide) {
    // A CO-RE immediate or a placeholder. Loaders patch the former in a move and in an addition alike.
    Insn shape = shape_of(insn);
    if (shape.alu == Alu::Add && insn.ref != kNoRef) shape.alu = Alu::Mov;
    raise(shape, {}, false);
    const Term patched = has_kernel_memory() && insn.ref != kNoRef ? relocated_immediate(insn.ref) : result(0);
    set(insn.dst, compute(*this, insn, get(insn.dst), sign_extend(*this, patched, 4)));
  } else if (loads_address(insn, *environment_)) {
    run_address_load(insn);
  } else if (insn.op == Op::Load && footprint_.space == Space::Context) {
    if (!run_packet_bound_load(insn)) run_context_load(insn);
  } else {
    run_event(insn);
  }
  advance(types_, insn, footprint_, *environment_);
}

// The ISA masks a count to the width, but the JITs for PowerPC, s390 and 32-bit Arm let more bits of its lowest byte
// through. Which ones is an unknown, so that a step is right on all of them, and keeps a mask that only they need.
void SymbolicMachine::run_variable_shift(const Insn& insn) {
  const Term leaking = zero_extend(*this, terms_->variable(unknown::name(Family::ShiftMask, 0)), 1);
  const Term count = apply(Prim::And, get(insn.src), apply(Prim::Or, leaking, constant(8 * insn.size - 1)));
  const bool is_signed = insn.alu == Alu::Arsh;
  const Term value =
      is_signed ? sign_extend(*this, get(insn.dst), insn.size) : zero_extend(*this, get(insn.dst), insn.size);
  const Prim right = is_signed ? Prim::AShr : Prim::LShr;
  set(insn.dst, zero_extend(*this, apply(insn.alu == Alu::Lsh ? Prim::Shl : right, value, count), insn.size));
}

std::pair<Insn, Term> SymbolicMachine::by_pointer(Insn access) const {
  const Term base = get(access.base());
  // What is known of a packet pointer rests on its offset, which must therefore stay.
  if (!admits_repairs_ || access.ref != kNoRef || loads_packet_pointer(access, footprint_, environment_->hook))
    return {access, base};
  const Term pointer = apply(Prim::Add, base, constant(std::exchange(access.off, 0)));
  return {access, pointer};
}

Term SymbolicMachine::argument(const Insn& insn, Reg reg) const {
  const bool is_narrow = admits_repairs_ && (helper_of(insn).prototype.narrow & reg_bit(reg)) != 0;
  return zero_extend(*terms_, get(reg), is_narrow ? 4 : 8);
}

// Each value that the kernel can give stays possible.
void SymbolicMachine::keep_packet_in_place(const Insn& load) {
  const Term lowest = constant(kLowestPacketAddress);
  set(load.dst, select(apply(Prim::ULt, get(load.dst), lowest), lowest, get(load.dst)));
  const PacketFields fields = packet_fields_of(environment_->hook);
  if (load.ref != kNoRef || (load.off != fields.start && load.off != fields.end)) return;
  const bool is_end = load.off == fields.end;
  Insn partner = events_.back().shape;
  partner.off = static_cast<std::int16_t>(is_end ? fields.start : fields.end);
  for (const auto& [event, other, is_packet_pointer, is_wide] : context_loads_) {
    if (!is_packet_pointer || events_[event].shape != partner || events_[event].operands != events_.back().operands)
      continue;
    const Term mine = get(load.dst);
    const Term length = is_end ? apply(Prim::Sub, mine, other) : apply(Prim::Sub, other, mine);
    set(load.dst, select(apply(Prim::ULt, length, constant(size_mask(4))), mine, other));
  }
}

void SymbolicMachine::run_context_load(const Insn& insn) {
  const std::pair<Insn, Term> access = by_pointer(insn);
  const bool is_packet_pointer = loads_packet_pointer(insn, footprint_, environment_->hook);
  const auto earlier = std::ranges::find_if(context_loads_, [&](const auto& load) {
    const Event& event = events_[load.event];
    return load.is_packet_pointer == is_packet_pointer && load.is_wide == footprint_.is_wide &&
           event.shape == shape_of(access.first) && event.operands[0] == access.second;
  });
  if (earlier != context_loads_.end()) {
    set(insn.dst, earlier->value);
    return;
  }
  run_event(insn);
  if (is_packet_pointer) {
    const Term highest = constant(kHighestPacketAddress);
    set(insn.dst, select(apply(Prim::ULt, highest, get(insn.dst)), highest, get(insn.dst)));
    if (admits_repairs_) keep_packet_in_place(insn);
  }
  context_loads_.push_back({events_.size() - 1, get(insn.dst), is_packet_pointer, footprint_.is_wide});
}

void SymbolicMachine::run_event(const Insn& insn) {
  // A loader may change the width of a relocated access, and the kernel that of some others.
  const bool is_plain = !may_be_patched(insn) && !footprint_.is_wide;
  std::vector<Term> operands;
  Insn shape = insn;
  if (insn.accesses_memory()) {
    std::tie(shape, operands.emplace_back()) = by_pointer(insn);
    if (insn.op != Op::Load) operands.push_back(zero_extend(*this, operand_of(*this, insn), is_plain ? insn.size : 8));
    if (insn.op == Op::Atomic && insn.imm == atomic_op::kCompareExchange) operands.push_back(get(0));
  } else {
    for (const Reg named : {insn.dst, insn.src}) {
      if ((footprint_.registers & reg_bit(named)) != 0) operands.push_back(get(named));
    }
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      const bool is_implied =
          insn.op == Op::LoadPacket ? reg == 6 : insn.op != Op::Cast && insn.op != Op::Alu && reg <= 5;
      if (is_implied && (footprint_.registers & reg_bit(reg)) != 0) operands.push_back(argument(insn, reg));
    }
  }
  for (const StackSpan& span : footprint_.spans()) {
    operands.push_back(constant(span.begin << 16 | span.size << 2 | static_cast<int>(span.use)));
    for (int done = 0; span.use != StackSpan::Use::Overwrite && done < span.size; done += 8) {
      operands.push_back(stack_.load(*terms_, span.begin + done, std::min(8, span.size - done)));
    }
  }
  const Prototype& prototype = helper_of(insn).prototype;
  const bool returns_length = admits_repairs_ && prototype.returns == Returns::Length;
  const Term longest = returns_length ? argument(insn, prototype.size_register()) : Terms::kFalse;
  raise(shape_of(shape, is_plain), std::move(operands), footprint_.space == Space::Unknown || insn.op == Op::Atomic);

  for (const StackSpan& span : footprint_.spans()) {
    const StackSet bytes = span.bytes();
    for (int slot = span.begin / 8; span.use != StackSpan::Use::Read && slot * 8 < span.begin + span.size; ++slot) {
      stack_.set_slot(slot, result(slot, Family::ResultSlot), bytes);
    }
  }
  const bool is_narrow = insn.op == Op::Load && is_plain && !insn.sign_extends;
  int count = 0;
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    if ((writes(insn) & reg_bit(reg)) != 0) set(reg, zero_extend(*this, result(count++), is_narrow ? insn.size : 8));
  }
  if (insn.op == Op::LoadPacket) set(0, zero_extend(*this, get(0), insn.size));
  if (returns_length) set(0, select(is_length(*terms_, get(0), longest), get(0), constant(0)));
}

Term SymbolicMachine::decide(const Insn& insn) {
  if (insn.op == Op::Branch && !is_placeholder(insn)) return is_taken(*this, insn);
  std::vector<Term> operands;
  if (insn.op == Op::Branch) operands.push_back(zero_extend(*this, get(insn.dst), insn.size));
  raise(shape_of(insn), std::move(operands), false);
  return terms_->equal(result(0), constant(0));
}

void SymbolicMachine::finish() { raise({}, {}, true); }

Term SymbolicMachine::behaves_as(const SymbolicMachine& original) const {
  if (events_.size() != original.events_.size()) return Terms::kFalse;
  Term all = original.presumed_;
  for (std::size_t i = 0; i < events_.size(); ++i) {
    const Event& mine = events_[i];
    const Event& theirs = original.events_[i];
    if (mine.shape != theirs.shape || mine.operands.size() != theirs.operands.size() ||
        mine.memories.size() != theirs.memories.size()) {
      return Terms::kFalse;
    }
    for (std::size_t k = 0; k < mine.operands.size(); ++k) {
      all = terms_->both(all, terms_->equal(mine.operands[k], theirs.operands[k]));
    }
    for (std::size_t k = 0; k < mine.memories.size(); ++k) {
      all = terms_->both(all, SymbolicMemory::refines(*terms_, mine.memories[k], theirs.memories[k]));
    }
  }
  return all;
}

}  // namespace bpftrim
