#include "analysis/evaluator.h"

#include <algorithm>
#include <bit>

#include "support/hash.h"

namespace bpftrim {
namespace {

/// The bytes that are known to be zero, which is all that a verifier keeps of a store that is not a spill.
KnownBits zero_or_unknown(const Number& number) { return number == Number::of(0) ? number.bits : KnownBits{}; }

}  // namespace

Value Evaluator::operand(const Insn& insn) const {
  if (insn.src != kNoReg) return state_.regs[insn.src];
  const bool is_patched = insn.ref != kNoRef && insn.op == Op::Alu && !has_constant_globals_;
  NumberDomain d;
  return {.number = is_patched ? sign_extend(d, Number{}, 4) : Number::of(insn.imm)};
}

bool Evaluator::is_tracked(const Insn& insn, const Value& other) const {
  if (knowledge_.everything) return true;
  if (insn.op == Op::Swap || is_division(insn.alu)) return false;
  if (is_shift(insn.alu)) return other.is_constant();
  return insn.alu != Alu::Xor || knowledge_.exclusive_or;
}

/// Whether a 32-bit move or a mask leaves its input as it is.
bool Evaluator::keeps_value(const Insn& insn, const Value& dst, const Value& other) const {
  if (insn.is(Alu::Mov))
    return insn.src != kNoReg && knowledge_.near_copies && other.nature == Nature::Number && other.number.fits(4);
  const std::uint64_t may_be_set = dst.number.bits.value | dst.number.bits.unknown;
  return insn.is(Alu::And) && knowledge_.everything && dst.nature == Nature::Number && other.is_constant() &&
         (may_be_set & ~(other.number.umin & size_mask(insn.size))) == 0;
}

Value Evaluator::pointer_arithmetic(const Insn& insn, const Value& dst, const Value& other) {
  NumberDomain d;
  const bool dst_is_pointer = dst.nature == Nature::Pointer;
  const bool other_is_pointer = other.nature == Nature::Pointer;
  Value result{.id = new_name(), .nature = Nature::Either};
  if (dst_is_pointer && other_is_pointer) {
    result.nature = Nature::Number;
  } else if (!other_is_pointer || insn.alu == Alu::Add) {
    result.number = compute(d, insn, dst.number, other.number);
    if (dst_is_pointer || other_is_pointer) result.nature = Nature::Pointer;
  }
  const auto source = [](const Value& value) {
    return value.nature == Nature::Number ? 0 : mix(value.id, value.delta);
  };
  if (names_by_source_) result.id = mix(source(dst) + source(other), static_cast<int>(insn.alu));
  return result;
}

Value Evaluator::arithmetic(const Insn& insn) {
  NumberDomain d;
  const Value dst = insn.op == Op::Alu && is_move(insn.alu) ? Value{} : state_.regs[insn.dst];
  const Value other = operand(insn);
  if (insn.is_copy() || keeps_value(insn, dst, other)) return insn.is(Alu::Mov) ? other : dst;
  if (insn.size == 8 && (insn.is(Alu::Add) || insn.is(Alu::Sub))) {
    const auto is_offset = [](const Value& value) { return value.nature == Nature::Number && value.is_constant(); };
    const bool swapped = insn.alu == Alu::Add && !is_offset(other) && is_offset(dst);
    if (swapped || is_offset(other)) {
      Value result = swapped ? other : dst;
      const std::uint64_t step = (swapped ? dst : other).number.umin;
      result.number = compute(d, insn, dst.number, other.number);
      result.delta += insn.alu == Alu::Add ? step : -step;
      result.nullness = Nullness::Unknown;
      return result;
    }
    if (dst.nature != Nature::Number || other.nature != Nature::Number) return pointer_arithmetic(insn, dst, other);
  }
  const auto word = [](const Value& value) { return value.nature == Nature::Pointer ? Number{} : value.number; };
  const Number unknown = Number::of_size(insn.op == Op::Alu ? insn.size : 8);
  return {.number = is_tracked(insn, other) ? compute(d, insn, word(dst), word(other)) : unknown, .id = new_name()};
}

Value Evaluator::load_from_stack(const Insn& insn, Place place) {
  NumberDomain d;
  Value value = state_.read(place);
  const auto cell = std::ranges::find_if(state_.cells, [&](const Cell& c) { return overlap(c.place, place); });
  if (cell == state_.cells.end() || cell->place != place) {
    value.id = names_by_source_ ? mix(value.id, calls_) : new_name();
    if (types_.regs[insn.dst].may_be(kind::kPointers)) value.nature = Nature::Either;
    if (cell == state_.cells.end()) {
      if (knowledge_.everything && !value.is_constant()) state_.add_cell({place, value});
    } else if (knowledge_.narrow_spills && cell->place.begin == place.begin && cell->place.size > place.size &&
               cell->value.nature == Nature::Number) {
      if (cell->value.number.fits(place.size)) value = cell->value;
      value.number = zero_extend(d, cell->value.number, place.size);
    }
  }
  if (insn.sign_extends) value = {.number = sign_extend(d, value.number, insn.size), .id = new_name()};
  return value;
}

void Evaluator::store_to_stack(const Insn& insn, Place place) {
  NumberDomain d;
  Value value = operand(insn);
  if (insn.src == kNoReg) value.id = new_name();
  if (place.size < 8 && (value.nature != Nature::Number || !value.number.fits(place.size))) {
    value = {.number = zero_extend(d, value.nature == Nature::Pointer ? Number{} : value.number, place.size),
             .id = new_name()};
  }
  state_.forget(place.begin, place.size);
  if (insn.src == kNoReg && !knowledge_.immediate_stores) return;
  if (value.nature != Nature::Pointer)
    state_.set_bits(place, knowledge_.everything ? value.number.bits : zero_or_unknown(value.number));
  const bool is_spill = place.size == 8 || (knowledge_.narrow_spills && place.begin % 8 == 0);
  const bool bits_say_all = value.is_constant() && (knowledge_.everything || value.number.umin == 0);
  if ((knowledge_.everything || is_spill) && !bits_say_all) state_.add_cell({place, value});
}

/// A value that comes from outside, through `base` if it is loaded. The types are already those after `insn`.
Value Evaluator::produced(const Insn& insn, Reg reg, const Value& base) {
  NumberDomain d;
  const Type type = types_.regs[reg];
  Value value{.id = new_name(), .nature = nature_of(type)};
  if (names_by_source_) {
    const std::uint64_t source =
        insn.op == Op::Load ? mix(base.id, base.delta + insn.off) : mix(insn.imm, insn.op == Op::Call ? reg : 0);
    value.id = mix(mix(salt_, calls_), mix(source, insn.ref));
  }
  if (value.nature == Nature::Pointer) {
    // Where a global lies in its section is not known here.
    if (insn.op != Op::LoadImm) value.number = Number::of(0);
  } else if (insn.op == Op::LoadImm && (insn.ref == kNoRef || has_constant_globals_)) {
    value.number = Number::of(insn.imm);
  } else if (insn.op == Op::Load && insn.ref == kNoRef && value.nature == Nature::Number) {
    value.number = insn.sign_extends ? sign_extend(d, Number{}, insn.size) : Number::of_size(insn.size);
  } else if (insn.op == Op::LoadPacket && reg == 0 && knowledge_.everything) {
    value.number = Number::of_size(insn.size);
  }
  return value;
}

void Evaluator::run(const Insn& insn, const Footprint& footprint) {
  if (insn.op == Op::Label || insn.has_target()) return;
  advance(types_, insn, footprint, *environment_);
  if (insn.op == Op::Alu || insn.op == Op::Swap) {
    state_.regs[insn.dst] = arithmetic(insn);
  } else if (footprint.space == Space::Stack && insn.op == Op::Load) {
    state_.regs[insn.dst] = load_from_stack(insn, footprint.place());
  } else if (footprint.space == Space::Stack) {
    store_to_stack(insn, footprint.place());
  } else {
    for (const StackSpan& span : footprint.spans()) {
      if (span.use != StackSpan::Use::Read) state_.forget(span.begin, span.size);
    }
    if (insn.op == Op::Call || insn.op == Op::LoadPacket) ++calls_;
    const Value base = insn.op == Op::Load ? state_.regs[insn.src] : Value{};
    for (RegSet rest = writes(insn); rest != 0; rest &= rest - 1) {
      const Reg reg = std::countr_zero(rest);
      state_.regs[reg] = produced(insn, reg, base);
    }
    if (has_constant_globals_ && insn.op == Op::Load && footprint.space == Space::Shared)
      state_.regs[insn.dst].number = Number::of(1);
  }
}

void Evaluator::learn(Value old, const Number& number, bool bounds_low_half) {
  state_.for_each_value([&](Value& value) {
    if (value.id != old.id || value.nature == Nature::Pointer || (value.delta != old.delta && !knowledge_.near_copies))
      return;
    value.number = value.number.meet(NumberDomain::apply(Prim::Add, number, Number::of(value.delta - old.delta)))
                       .value_or(value.number);
    value.has_low_bounds |= bounds_low_half;
  });
}

bool Evaluator::follow_pointer(const Insn& insn, bool taken) {
  if (insn.size != 8 || insn.cond == Cond::Set) return true;
  const Cond holds = taken ? insn.cond : negated(insn.cond);
  const Value left = state_.regs[insn.dst];
  if (insn.src == kNoReg) {
    const bool is_null_check = insn.imm == 0 && (holds == Cond::Eq || holds == Cond::Ne);
    if (!is_null_check || !types_.regs[insn.dst].may_be(kind::kNumber)) return true;
    const Nullness found = holds == Cond::Eq ? Nullness::Null : Nullness::NotNull;
    if (left.nullness != Nullness::Unknown) return left.nullness == found;
    state_.for_each_value([&](Value& value) {
      if (value.is_identical(left) && value.nature == Nature::Pointer) value.nullness = found;
    });
  } else if (types_.regs[insn.dst].kinds == kind::kPacket && holds >= Cond::Gt && holds <= Cond::Le) {
    const bool left_is_greater = holds == Cond::Gt || holds == Cond::Ge;
    const std::uint64_t within = state_.regs[left_is_greater ? insn.src : insn.dst].id;
    state_.for_each_value([&](Value& value) { value.is_past_end &= value.id != within; });
    state_.regs[left_is_greater ? insn.dst : insn.src].is_past_end = true;
  }
  return true;
}

bool Evaluator::follow(const Insn& insn, bool taken) {
  if (insn.op != Op::Branch) return true;
  const std::array<Value, 2> old{state_.regs[insn.dst], operand(insn)};
  if (old[0].nature == Nature::Pointer || old[1].nature == Nature::Pointer) return follow_pointer(insn, taken);
  std::array<Number, 2> numbers{old[0].number, old[1].number};
  if (!narrow_by_branch(insn, taken, numbers[0], numbers[1])) return false;
  const bool is_unequal = insn.cond == (taken ? Cond::Ne : Cond::Eq);
  const bool is_loose = is_unequal || (!old[0].is_constant() && !old[1].is_constant());
  if ((is_loose && !knowledge_.loose_compares) || (insn.size == 4 && !knowledge_.compares32)) return true;
  const std::array<Reg, 2> regs{insn.dst, insn.src};
  for (std::size_t i = 0; i < 2; ++i) {
    if (old[i].is_constant()) continue;
    state_.regs[regs[i]].number = numbers[i];
    if (knowledge_.copies) learn(old[i], numbers[i], insn.size == 4 && !old[i].number.fits(4));
  }
  return true;
}

}  // namespace bpftrim
