#include "analysis/values/evaluator.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "bpf/loader_shapes.h"
#include "support/hash.h"

namespace bpftrim {

Number sample_from(const Number& number, std::uint64_t sample, Sampling sampling) {
  // No power of two, so that known bits cannot stand in for the range.
  constexpr std::uint64_t kWidth = 13;
  if (sampling == Sampling::Constants) return Number::of(sample);
  return number.meet({.umin = sample, .umax = sample + kWidth}).value_or(number);
}

void Evaluator::take_sample(Value& value, std::uint64_t sample) const {
  value.depends_on_path = true;
  if (sampling_ != Sampling::None && value.nature != Nature::Pointer && !value.is_constant())
    value.set(Scalar::of(sample_from(value.number, sample, sampling_)));
}

Value Evaluator::operand(const Insn& insn) const {
  if (insn.src != kNoReg) return state_.regs[insn.src];
  const bool is_patched =
      (insn.op == Op::Alu ? may_be_patched(insn) : is_placeholder(insn)) && sampling_ == Sampling::None;
  NumberDomain d;
  return {.number = is_patched ? sign_extend(d, Number{}, 4) : Number::of(insn.imm)};
}

/// A verifier links a number when it is first copied, and anew if a constant was added since.
Value Evaluator::linked_copy(Reg reg) {
  Value& source = state_.regs[reg];
  if (knowledge_.copies && source.nature != Nature::Pointer && (source.link.name == 0 || source.link.offset != 0))
    source.link = {link_named(new_name())};
  return source;
}

/// Whether a 32-bit move or a mask leaves its input as it is.
bool Evaluator::keeps_value(const Insn& insn, const Value& dst, const Value& other) const {
  if (insn.is(Alu::Mov)) {
    return insn.src != kNoReg && (knowledge_.everything || knowledge_.near_copies) && other.nature == Nature::Number &&
           other.number.fits(4);
  }
  const std::uint64_t may_be_set = dst.number.bits.value | dst.number.bits.unknown;
  return insn.is(Alu::And) && knowledge_.everything && dst.nature == Nature::Number && other.is_constant() &&
         (may_be_set & ~(other.number.umin & size_mask(insn.size))) == 0;
}

Value Evaluator::pointer_arithmetic(const Insn& insn, const Value& dst, const Value& other) {
  const bool dst_is_pointer = dst.nature == Nature::Pointer;
  const bool other_is_pointer = other.nature == Nature::Pointer;
  Value result{.id = new_name(), .nature = Nature::Either};
  if (dst_is_pointer && other_is_pointer) {
    result.nature = Nature::Number;
  } else if (!other_is_pointer || insn.alu == Alu::Add) {
    if (dst_is_pointer || other_is_pointer) result.nature = Nature::Pointer;
    result.set(result_of(insn, dst.scalar(), other.scalar(), result.nature));
  }
  const auto source = [](const Value& value) {
    return value.nature == Nature::Number ? 0 : mix(value.id, value.delta);
  };
  if (names_by_source_) result.id = mix(source(dst) + source(other), static_cast<int>(insn.alu));
  return result;
}

Scalar Evaluator::result_of(const Insn& insn, const Scalar& dst, const Scalar& other, Nature nature) const {
  NumberDomain d;
  if (knowledge_.everything || nature == Nature::Pointer) return {compute(d, insn, dst.number, other.number)};
  return verifier_result(insn, dst, other, knowledge_);
}

Value Evaluator::arithmetic(const Insn& insn) {
  const Value dst = insn.op == Op::Alu && is_move(insn.alu) ? Value{} : state_.regs[insn.dst];
  const Value other = operand(insn);
  if (insn.is_copy() || keeps_value(insn, dst, other)) return insn.is(Alu::Mov) ? linked_copy(insn.src) : dst;
  if (insn.size == 8 && (insn.is(Alu::Add) || insn.is(Alu::Sub))) {
    const auto is_offset = [](const Value& value) { return value.nature == Nature::Number && value.is_constant(); };
    const bool swapped = insn.alu == Alu::Add && !is_offset(other) && is_offset(dst);
    if (swapped || is_offset(other)) {
      Value result = swapped ? other : dst;
      const std::uint64_t step = (swapped ? dst : other).number.umin;
      result.set(result_of(insn, dst.scalar(), other.scalar(), result.nature));
      result.delta += insn.alu == Alu::Add ? step : -step;
      result.nullness = Nullness::Unknown;
      // A link outlasts one addition of a positive constant, at most.
      const bool stays_linked = knowledge_.near_copies && insn.alu == Alu::Add && !swapped && dst.link.offset == 0 &&
                                step > 0 && std::in_range<std::int32_t>(step);
      result.link = stays_linked ? Link{dst.link.name, static_cast<std::int32_t>(step)} : Link{};
      return result;
    }
    if (dst.nature != Nature::Number || other.nature != Nature::Number) return pointer_arithmetic(insn, dst, other);
  }
  const auto word = [](const Value& value) { return value.nature == Nature::Pointer ? Scalar{} : value.scalar(); };
  Value result{.id = new_name()};
  result.set(result_of(insn, word(dst), word(other), Nature::Number));
  return result;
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
    if (insn.op != Op::LoadImm) {
      value.number = Number::of(0);
    } else if (type.kinds == kind::kShared) {
      // Of a global's place in its section, only the alignment is known here.
      constexpr std::uint64_t kLowBits = 7;
      const std::uint64_t place = environment_->reference(insn.ref).misalignment + insn.imm;
      value.number = Number::of(KnownBits{place & kLowBits, ~kLowBits});
    }
  } else if (insn.op == Op::LoadImm && (!may_be_patched(insn) || sampling_ != Sampling::None)) {
    value.number = Number::of(insn.imm);
  } else if (insn.op == Op::Load && insn.ref == kNoRef && value.nature == Nature::Number) {
    value.number = insn.sign_extends ? sign_extend(d, Number{}, insn.size) : Number::of_size(insn.size);
  } else if (insn.op == Op::LoadPacket && reg == 0 && knowledge_.everything) {
    value.number = Number::of_size(insn.size);
  }
  return value;
}

bool Evaluator::reads_what_depends_on_path(const Insn& insn) const {
  return std::ranges::any_of(std::array{insn.dst, insn.src}, [&](Reg reg) {
    return (reads(insn) & reg_bit(reg)) != 0 && state_.regs[reg].depends_on_path;
  });
}

void Evaluator::run(const Insn& insn, const Footprint& footprint) {
  if (insn.op == Op::Label || insn.has_target()) return;
  advance(types_, insn, footprint, *environment_);
  if (insn.op == Op::Alu || insn.op == Op::Swap) {
    const bool depends_on_path = reads_what_depends_on_path(insn);
    state_.regs[insn.dst] = arithmetic(insn);
    state_.regs[insn.dst].depends_on_path = depends_on_path;
  } else if (footprint.space == Space::Stack && insn.op == Op::Load) {
    state_.regs[insn.dst] = load_from_stack(insn, footprint.place());
  } else if (footprint.space == Space::Stack) {
    store_to_stack(insn, footprint.place());
  } else {
    for (const StackSpan& span : footprint.spans()) {
      // Most verifiers forget what a helper's buffer held, even if the helper only reads it.
      const bool is_clobbered =
          insn.op == Op::Call && !span.is_precaution && !knowledge_.everything && !knowledge_.lasting_arguments;
      if (span.use != StackSpan::Use::Read || is_clobbered) forget_stack(span.begin, span.size);
    }
    if (insn.op == Op::Call || insn.op == Op::LoadPacket) ++calls_;
    const Value base = insn.op == Op::Load ? state_.regs[insn.src] : Value{};
    for (RegSet rest = writes(insn); rest != 0; rest &= rest - 1) {
      const Reg reg = std::countr_zero(rest);
      state_.regs[reg] = produced(insn, reg, base);
    }
    // Read-only data is constant to a verifier, and a subprogram's pointer may lead into its caller's frame.
    const bool may_be_known =
        footprint.space == Space::Shared ? sampling_ == Sampling::Constants : environment_->hook == Hook::Unknown;
    if (insn.op == Op::Load && may_be_known) take_sample(state_.regs[insn.dst]);
    if (insn.op == Op::Call && insn.callee != Callee::Helper) take_sample(state_.regs[0]);
  }
}

void Evaluator::learn(const Value& old, const Number& number) {
  state_.for_each_value([&](Value& value) {
    if (value.id != old.id || value.nature == Nature::Pointer) return;
    value.number = value.number.meet(NumberDomain::apply(Prim::Add, number, Number::of(value.delta - old.delta)))
                       .value_or(value.number);
  });
}

bool Evaluator::follow_as_verifier(const Insn& insn, bool taken) {
  std::array<Scalar, 2> known{state_.regs[insn.dst].scalar(), operand(insn).scalar()};
  if (!verifier_follows(insn, taken, known[0], known[1], knowledge_)) return false;
  const std::array<Reg, 2> regs{insn.dst, insn.src};
  for (std::size_t i = 0; i < 2 && regs[i] != kNoReg; ++i) {
    state_.regs[regs[i]].set(known[i]);
    const Link link = state_.regs[regs[i]].link;
    if (link.name == 0 || !knowledge_.copies) continue;
    state_.for_each_value([&](Value& value) {
      if (value.link.name != link.name || value.nature == Nature::Pointer) return;
      const Scalar gap{Number::of(std::int64_t{value.link.offset} - link.offset)};
      value.set(value.link == link ? known[i]
                                   : verifier_result(make_alu(Alu::Add, 8, 0, {}), known[i], gap, knowledge_));
    });
  }
  return true;
}

void Evaluator::follow_speculatively(const Insn& insn, bool taken) {
  if (!reads_what_depends_on_path(insn) && follow_as_verifier(insn, taken)) return;
  for (const Reg reg : {insn.dst, insn.src}) {
    if (reg != kNoReg) state_.regs[reg] = {.id = new_name(), .nature = state_.regs[reg].nature};
  }
}

void Evaluator::note_nullness(const Value& checked, Nullness found) {
  state_.for_each_value([&](Value& value) {
    if (value.is_identical(checked) && value.nature == checked.nature) value.nullness = found;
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
    note_nullness(left, found);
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
  // If it is a pointer, no other compare shows that it is not null.
  if (old[0].nature == Nature::Either && insn.size == 8 && insn.src == kNoReg && insn.imm == 0 &&
      insn.cond == (taken ? Cond::Ne : Cond::Eq)) {
    note_nullness(old[0], Nullness::NotNull);
  }
  if (knowledge_.speculates) {
    follow_speculatively(insn, taken);
    return true;
  }
  if (!knowledge_.everything) return follow_as_verifier(insn, taken);
  std::array<Number, 2> numbers{old[0].number, old[1].number};
  if (!narrow_by_branch(insn, taken, numbers[0], numbers[1])) return false;
  for (std::size_t i = 0; i < 2; ++i) {
    if (!old[i].is_constant()) learn(old[i], numbers[i]);
  }
  return true;
}

}  // namespace bpftrim
