// What an Evaluator knows of the stack. In truth that is every bit. A verifier keeps at most one spilled register in
// each 8-byte slot, and of any other byte only whether it is zero.

#include <algorithm>
#include <optional>

#include "analysis/values/evaluator.h"

namespace bpftrim {
namespace {

std::uint64_t slot_bit(int byte) { return std::uint64_t{1} << byte / 8; }

/// Whether an older verifier finds it worth keeping in a spill.
bool is_bounded(const Value& value) {
  return value.number != Number{} || value.scalar().raised_low_half() != Scalar{}.raised_low_half();
}

const Cell* spill_in_slot(const State& state, int byte) {
  const auto spill = std::ranges::find(state.cells, byte / 8 * 8, [](const Cell& cell) { return cell.place.begin; });
  return spill == state.cells.end() ? nullptr : &*spill;
}

/// What a store to `place`, in the upper half of a slot, leaves of a spilled number. A part of one gets the `name`.
std::optional<Cell> spill_below(const State& state, Place place, std::uint64_t name) {
  if (place.begin % 8 < 4 || (state.spills & slot_bit(place.begin)) == 0) return std::nullopt;
  const Cell* spill = spill_in_slot(state, place.begin);
  if (spill != nullptr && spill->value.nature != Nature::Number) return std::nullopt;
  if (spill != nullptr && spill->place.size <= 4) return *spill;
  Cell half{Place::on_stack(place.begin / 8 * 8, 4), {.id = name}};
  half.value.set(truncated((spill != nullptr ? spill->value : state.read(half.place)).scalar(), 4));
  return spill != nullptr || half.value.is_constant() ? std::optional(half) : std::nullopt;
}

/// The zeros of a slot that outlast a new spill to `place`, which are those that were no part of an earlier spill.
KnownBits bits_beside_spill(const State& state, Place place) {
  int lost = place.size;
  if ((state.spills & slot_bit(place.begin)) != 0) {
    const Cell* spill = spill_in_slot(state, place.begin);
    lost = std::max<int>(lost, spill == nullptr ? 8 : spill->place.size);
  }
  const KnownBits slot = state.slots[place.begin / 8];
  std::uint64_t unknown = size_mask(lost);
  for (std::uint64_t byte = 0xff; byte != 0; byte <<= 8)
    unknown |= ((slot.value | slot.unknown) & byte) != 0 ? byte : 0;
  return {0, unknown};
}

}  // namespace

void Evaluator::forget_stack(int begin, int size) {
  state_.forget(begin, size);
  // A spill is lost whole.
  for (int slot = begin / 8 * 8; slot < begin + size && state_.spills != 0; slot += 8) {
    if ((state_.spills & slot_bit(slot)) != 0) state_.forget(slot, 8);
    state_.spills &= ~slot_bit(slot);
  }
}

Value Evaluator::load_from_stack(const Insn& insn, Place place) {
  NumberDomain d;
  Value value = state_.read(place);
  const auto cell = std::ranges::find_if(state_.cells, [&](const Cell& c) { return overlap(c.place, place); });
  if (cell == state_.cells.end() || cell->place != place) {
    value.id = names_by_source_ ? mix(value.id, calls_) : new_name();
    value.depends_on_path = true;
    if (types_.regs[insn.dst].may_be(kind::kPointers)) value.nature = Nature::Either;
    if (!knowledge_.everything && !value.is_constant()) value.number = Number::of_size(place.size);
    if (cell == state_.cells.end()) {
      if (knowledge_.everything && !value.is_constant()) state_.add_cell({place, value});
      // A verifier knows what a callee has stored, but only if it is read at the same width. So each width gets a
      // sample of its own.
      // The same goes for what only some paths have spilled.
      const bool may_be_filled =
          place.size == 8 && (state_.spills & slot_bit(place.begin)) != 0 && !knowledge_.linked_spills;
      if ((types_.escaped || may_be_filled) && (written_ & place.bytes()).none()) take_sample(value, place.size);
    } else if ((knowledge_.everything || knowledge_.linked_spills) && cell->place.begin == place.begin &&
               cell->place.size > place.size && cell->value.nature == Nature::Number) {
      if (cell->value.number.fits(place.size)) value = cell->value;
      value.set(truncated(cell->value.scalar(), place.size));
    }
  }
  if (!insn.sign_extends) return value;
  const Insn extension = make_alu(insn.size == 1   ? Alu::MovSx8
                                  : insn.size == 2 ? Alu::MovSx16
                                                   : Alu::MovSx32,
                                  8, 0, {});
  Value extended{.id = new_name()};
  extended.set(knowledge_.everything ? Scalar{sign_extend(d, value.number, insn.size)}
                                     : verifier_result(extension, {}, value.scalar(), knowledge_));
  return extended;
}

void Evaluator::store_to_stack(const Insn& insn, Place place) {
  Value value = operand(insn);
  const bool is_zero = value.is_zero();
  const bool fits = place.size == 8 || (value.nature == Nature::Number && value.number.fits(place.size));
  const bool may_spill = place.begin % 8 == 0;
  if (insn.src == kNoReg) {
    value.id = new_name();
  } else if (knowledge_.linked_spills && may_spill && fits) {
    value = linked_copy(insn.src);
  }
  const bool is_worth_spilling = value.nature != Nature::Number || knowledge_.linked_spills || is_bounded(value);
  if (!fits) {
    const Scalar stored = truncated(value.nature == Nature::Pointer ? Scalar{} : value.scalar(), place.size);
    value = {.id = new_name()};
    value.set(stored);
  }
  written_ |= place.bytes();
  const KnownBits lasting = may_spill && knowledge_.linked_spills ? bits_beside_spill(state_, place) : KnownBits{};
  const auto lower_spill = knowledge_.lasting_lower_spills ? spill_below(state_, place, new_name()) : std::nullopt;
  forget_stack(place.begin, place.size);
  if (lower_spill) {
    state_.add_cell(*lower_spill);
    if (lower_spill->value.is_zero()) state_.set_bits(lower_spill->place, {0, 0});
    state_.spills |= slot_bit(place.begin);
  }
  if (knowledge_.everything) {
    if (value.nature != Nature::Pointer) state_.set_bits(place, value.number.bits);
    if (!value.is_constant()) state_.add_cell({place, value});
    return;
  }
  if (may_spill && !(is_zero && knowledge_.lasting_zeros)) {
    state_.forget(place.begin, 8);
    state_.slots[place.begin / 8] = lasting;
    state_.spills |= slot_bit(place.begin);
  }
  if (insn.src == kNoReg && !knowledge_.immediate_stores) return;
  if (is_zero) state_.set_bits(place, {0, 0});
  const bool is_kept = may_spill && is_worth_spilling && (place.size == 8 || knowledge_.narrow_spills);
  const bool is_plain_zero = is_zero && value.nature == Nature::Number && !knowledge_.linked_spills;
  if (is_kept && !is_plain_zero) state_.add_cell({place, value});
}

}  // namespace bpftrim
