#include "analysis/values/state.h"

#include <algorithm>
#include <bit>
#include <map>

#include "support/hash.h"

namespace bpftrim {
namespace {

/// Gives two values one name after a join if they were a constant apart, and the same constant, on both sides.
class Joiner {
 public:
  Joiner(std::uint64_t salt, bool widens) : salt_(salt), widens_(widens) { groups_.reserve(32); }

  Value join(const Value& a, const Value& b, std::uint64_t place) {
    Value joined{.nature = a.nature == b.nature ? a.nature : Nature::Either,
                 .nullness = a.nullness == b.nullness ? a.nullness : Nullness::Unknown,
                 .is_past_end = a.is_past_end || b.is_past_end,
                 .depends_on_path = a.depends_on_path || b.depends_on_path || a.number != b.number};
    if ((a.nature == Nature::Pointer) == (b.nature == Nature::Pointer)) {
      joined.number = widens_ ? a.number.widen(b.number) : a.number.join(b.number);
      if (!widens_ || a.low.join(b.low) == a.low) joined.low = a.low.join(b.low);
    }
    if (a.link.name != 0 && b.link.name != 0 && a.link.offset == b.link.offset) {
      const std::pair names{a.link.name, b.link.name};
      joined.link = {links_.try_emplace(names, link_named(mix(salt_, place))).first->second, a.link.offset};
    }
    auto group = std::ranges::find_if(
        groups_, [&](const Group& g) { return g.id_a == a.id && g.id_b == b.id && g.gap == a.delta - b.delta; });
    if (group == groups_.end())
      group = groups_.insert(group, {a.id, b.id, a.delta - b.delta, mix(salt_, place), a.delta});
    joined.id = group->id;
    joined.delta = a.delta - group->delta;
    return joined;
  }

 private:
  struct Group {
    std::uint64_t id_a, id_b, gap, id, delta;
  };
  std::uint64_t salt_;
  bool widens_;
  std::vector<Group> groups_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> links_;
};

}  // namespace

Nature nature_of(Type type) {
  if (!type.may_be(kind::kPointers)) return Nature::Number;
  const bool is_one_kind = std::has_single_bit<unsigned>(type.kinds);
  return is_one_kind || type.kinds == (kind::kNumber | kind::kShared) ? Nature::Pointer : Nature::Either;
}

State State::at_entry(const Environment& environment) {
  const TypeState types = TypeState::at_entry(environment);
  State state;
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    const Nature nature = nature_of(types.regs[reg]);
    state.regs[reg] = {.number = nature == Nature::Pointer ? Number::of(0) : Number{},
                       .id = mix(1, reg),
                       .nature = nature,
                       .depends_on_path = true};
  }
  for (Reg reg = 1; environment.hook == Hook::Unknown && reg <= kLastArgument; ++reg)
    state.callers_copies.push_back(state.regs[reg]);
  return state;
}

Value State::read(Place place) const {
  if (place.is_register()) return regs[place.reg];
  const auto cell = std::ranges::find(cells, place, &Cell::place);
  if (cell != cells.end()) return cell->value;
  const KnownBits slot = slots[place.begin / 8];
  const int shift = place.begin % 8 * 8;
  const std::uint64_t mask = size_mask(place.size);
  return {.number = Number::of(KnownBits{slot.value >> shift & mask, slot.unknown >> shift & mask}),
          .id = mix(2, place.begin * 16 + place.size)};
}

void State::forget(int begin, int size) {
  std::erase_if(cells, [&](const Cell& cell) {
    return cell.place.begin < begin + size && begin < cell.place.begin + cell.place.size;
  });
  for (int at = begin; at < begin + size;) {
    const int count = std::min(8 - at % 8, begin + size - at);
    set_bits(Place::on_stack(at, count), {});
    at += count;
  }
}

void State::set_bits(Place place, KnownBits bits) {
  const int shift = place.begin % 8 * 8;
  const std::uint64_t mask = size_mask(place.size) << shift;
  KnownBits& slot = slots[place.begin / 8];
  slot = {(slot.value & ~mask) | (bits.value << shift & mask), (slot.unknown & ~mask) | (bits.unknown << shift & mask)};
}

void State::add_cell(const Cell& cell) {
  cells.insert(std::ranges::lower_bound(cells, cell.place, {}, &Cell::place), cell);
}

State State::join(const State& other, std::uint64_t salt, bool widens) const {
  State joined;
  Joiner joiner(salt, widens);
  for (Reg reg = 0; reg < kRegisterCount; ++reg) joined.regs[reg] = joiner.join(regs[reg], other.regs[reg], reg);
  for (int slot = 0; slot < kStackSlots; ++slot) joined.slots[slot] = slots[slot].join(other.slots[slot]);
  joined.spills = spills | other.spills;
  for (std::size_t i = 0; i < callers_copies.size(); ++i) {
    joined.callers_copies.push_back(
        joiner.join(callers_copies[i], other.callers_copies[i], kRegisterCount + kStackSize + i));
  }
  auto theirs = other.cells.begin();
  for (const Cell& mine : cells) {
    while (theirs != other.cells.end() && theirs->place < mine.place) ++theirs;
    if (theirs == other.cells.end() || theirs->place != mine.place) continue;
    joined.cells.push_back({mine.place, joiner.join(mine.value, theirs->value, kRegisterCount + mine.place.begin)});
  }
  return joined;
}

}  // namespace bpftrim
