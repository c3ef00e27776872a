#include "analysis/state_comparison.h"

namespace bpftrim {
namespace {

/// A verifier keeps the bounds of the lower half apart from those of the word.
Value lower_half(Value value) {
  NumberDomain d;
  if (value.nature != Nature::Pointer && !value.number.fits(4)) value.number = zero_extend(d, value.number, 4);
  return value;
}

}  // namespace

bool StateComparison::is_as_known(const Value& now, const Value& then) const {
  if (only_constants_) return now.is_constant() || !then.is_constant();
  return then.number.covers(now.number) && (now.has_low_bounds || !then.has_low_bounds || now.is_constant());
}

Objection StateComparison::object_to_pointer(const Value& now, const Value& then, bool is_checked) const {
  if (now.is_zero() && then.is_zero()) return std::nullopt;
  if (!then.is_identical(now)) return "the verifier would lose track of a pointer";
  if (then.nullness != Nullness::Unknown && now.nullness != then.nullness)
    return "the verifier would miss a null check";
  if (now.is_past_end && !then.is_past_end) return "the verifier would forget the range of a packet pointer";
  if (is_checked && then.nature == Nature::Either && !is_as_known(now, then))
    return "the verifier would lose the bounds of a value";
  return std::nullopt;
}

Objection StateComparison::object_to(const State& before, const State& after, const Live& live) const {
  std::vector<std::pair<Value, Value>> checked;
  const auto compare = [&](Place place, bool is_checked) -> Objection {
    const Value old_value = before.read(place);
    const Value new_value = after.read(place);
    if (is_pointer(old_value) || is_pointer(new_value)) return object_to_pointer(new_value, old_value, is_checked);
    if (!is_checked) return std::nullopt;
    const bool is_narrow = place.is_register() && live.bits[place.reg] <= size_mask(4);
    if (!is_as_known(new_value, old_value) && !(is_narrow && is_as_known(lower_half(new_value), lower_half(old_value))))
      return "the verifier would lose the bounds of a value";
    for (const auto& [old_other, new_other] : checked) {
      if (old_other.is_identical(old_value) && !new_other.equals(new_value))
        return "the verifier would lose the link between two copies";
    }
    if (!old_value.is_constant()) checked.emplace_back(old_value, new_value);
    return std::nullopt;
  };
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if (!live.has(reg)) continue;
    if (auto objection = compare({reg}, (live.checked & reg_bit(reg)) != 0)) return objection;
  }
  for (const Cell& cell : before.cells) {
    const StackSet bytes = cell.place.bytes();
    if ((live.stack & bytes).none()) continue;
    if (auto objection = compare(cell.place, (live.checked_stack & bytes).any())) return objection;
  }
  for (int byte = 0; live.checked_stack.any() && byte < kStackSize; ++byte) {
    if (!live.checked_stack[byte] || before.slots[byte / 8] == after.slots[byte / 8]) continue;
    if (auto objection = compare(Place::on_stack(byte, 1), true)) return objection;
  }
  return std::nullopt;
}

}  // namespace bpftrim
