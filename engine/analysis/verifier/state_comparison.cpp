#include <algorithm>
#include <map>
#include <utility>

#include "analysis/verifier/verifier_model.h"

namespace bpftrim {
namespace {

/// The lower half alone.
Value lower_half(Value value) {
  value.set({value.scalar().raised_low_half()});
  return value;
}

/// Whether its ranges tell more of the lower half than the known bits do.
bool has_telling_range(const Value& value) {
  return value.number.fits(4) && Number::of(value.number.bits) != value.number;
}

/// Whether its upper half is no extension of the lower, and so may bring a sum back into 32 bits.
bool is_wide_constant(const Value& value) {
  return value.is_constant() && !value.number.fits(4) && !std::in_range<std::int32_t>(value.number.smin);
}

/// Whether what a verifier learns of the one, it learns of the other.
bool are_linked(const Value& a, const Value& b) { return a.link.name != 0 && a.link.name == b.link.name; }

using BoundsByOrigin = std::map<std::uint32_t, Number>;

/// The offsets and sizes in the segments that are `wanted`, by the compiled line that they descend from.
template <class Wanted>
BoundsByOrigin bounds_at_uses(const TypedCode& code, const ValueAnalysis& known, Wanted wanted) {
  BoundsByOrigin bounds;
  for (SegmentId id = 0; id < code.segments().size(); ++id) {
    const SegmentTypes* types = code.types_of(id).get();
    if (types == nullptr || !types->footprints->has_bounded_use || !wanted(id)) continue;
    const Segment& segment = code.segments()[id];
    Evaluator evaluator = known.at(segment.begin);
    for (Position at = segment.begin; at < segment.end; ++at) {
      for (RegSet rest = code.footprint(at).bounded; rest != 0; rest &= rest - 1) {
        const Value& value = evaluator.state().regs[std::countr_zero(rest)];
        if (value.nature != Nature::Number) continue;
        Number& all = bounds.try_emplace(code[at].origin, value.number).first->second;
        all = all.join(value.number);
      }
      evaluator.run(code[at], code.footprint(at));
    }
  }
  return bounds;
}

}  // namespace

bool StateComparison::is_as_known(const Value& now, const Value& then) const {
  if (only_constants_) return now.is_constant() || !then.is_constant();
  return then.number.covers(now.number) &&
         (now.low == then.low || then.scalar().raised_low_half().covers(now.scalar().raised_low_half()));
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
  const auto keeps_links = [&](const Value& then, const Value& now) {
    if (only_constants_ || now.is_constant()) return true;
    // A verifier that learns of a half through a new link may skip the later compare that bounded the word.
    if (now.link.offset != 0 && !now.number.fits(4) && then.low == LowBounds{} && now.low != then.low) return false;
    const auto stays_linked = [&](const auto& other) {
      if (are_linked(other.first, then)) return are_linked(other.second, now);
      const bool was_extended = then.number.fits(4) != other.first.number.fits(4);
      return !are_linked(other.second, now) || !was_extended || now.number.fits(4);
    };
    const bool keeps = std::ranges::all_of(checked, stays_linked);
    checked.emplace_back(then, now);
    return keeps;
  };
  const auto compare = [&](Place place, bool is_checked) -> Objection {
    const Value old_value = before.read(place);
    const Value new_value = after.read(place);
    if (is_pointer(old_value) || is_pointer(new_value)) {
      if (auto objection = object_to_pointer(new_value, old_value, is_checked)) return objection;
    } else if (is_checked && !is_as_known(new_value, old_value)) {
      // A 64-bit operation takes its bounds from those of the word, even if the upper half of its result is dead.
      const bool is_narrow = place.is_register() && live.bits[place.reg] <= size_mask(4) &&
                             ((live.checked_wide & reg_bit(place.reg)) == 0 ||
                              (!has_telling_range(old_value) && !is_wide_constant(old_value)));
      if (!is_narrow || !is_as_known(lower_half(new_value), lower_half(old_value)))
        return "the verifier would lose the bounds of a value";
    }
    if (is_checked && !keeps_links(old_value, new_value))
      return "the verifier would link copies otherwise, or lose the link between two";
    return std::nullopt;
  };
  for (std::size_t i = 0; i < before.callers_copies.size(); ++i) {
    const Value& then = before.callers_copies[i];
    const Value& now = after.callers_copies[i];
    if (!is_as_known(now, then) || !keeps_links(then, now))
      return "the verifier would tell the caller less of an argument";
  }
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if (!live.has(reg)) continue;
    if (auto objection = compare({reg}, (live.checked & reg_bit(reg)) != 0)) return objection;
  }
  for (const Cell& cell : before.cells) {
    const StackSet bytes = cell.place.bytes();
    if ((live.stack & bytes).none()) continue;
    if (auto objection = compare(cell.place, (live.checked_stack & bytes).any())) return objection;
  }
  for (int slot = 0; slot < kStackSlots; ++slot) {
    if (before.slots[slot] == after.slots[slot]) continue;
    for (int byte = 8 * slot; byte < 8 * slot + 8; ++byte) {
      if (auto objection = live.checked_stack[byte] ? compare(Place::on_stack(byte, 1), true) : Objection())
        return objection;
    }
  }
  return std::nullopt;
}

bool loosens_bounded_use(const TypedCode& before, const ValueAnalysis& known_before, const TypedCode& after,
                         const ValueAnalysis& known_after) {
  const BoundsByOrigin now = bounds_at_uses(after, known_after, [&](SegmentId id) {
    const SegmentId old = after.segments()[id].earlier;
    return old == kNoSegment || before.types_of(old) != after.types_of(id) ||
           &known_before.head_of(old) != &known_after.head_of(id);
  });
  if (now.empty()) return false;
  const BoundsByOrigin then = bounds_at_uses(before, known_before, [&](SegmentId id) {
    return std::any_of(before.code().begin() + before.segments()[id].begin,
                       before.code().begin() + before.segments()[id].end,
                       [&](const Insn& insn) { return now.contains(insn.origin); });
  });
  return std::ranges::any_of(now, [&](const auto& use) {
    const auto old = then.find(use.first);
    // Constants on several paths are as good to a verifier, but their join here is a range.
    return old != then.end() && !old->second.is_constant() &&
           (use.second.smin < old->second.smin || use.second.smax > old->second.smax);
  });
}

}  // namespace bpftrim
