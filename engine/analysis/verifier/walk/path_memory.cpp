// Loads and stores on one path. Debian's 5.10 and 6.1 have backports by which they keep narrow spills and immediate
// stores, and mind no byte that was never written. The model follows them.

#include <linux/bpf.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "analysis/verifier/walk/path_machine.h"

namespace bpftrim {
namespace {

std::uint8_t byte_mask(int first, int count) { return ((1U << count) - 1) << first; }

/// What is left of a slot when some of its bytes get unknown values. A spill is lost whole.
void scrub(PathValue& slot, std::uint8_t bytes) {
  slot = {.sources = slot.sources, .zeros = static_cast<std::uint8_t>(slot.spilled != 0 ? 0 : slot.zeros & ~bytes)};
}

}  // namespace

std::optional<std::size_t> PathMachine::slot_at(const PathValue& pointer, std::int64_t offset) {
  if (std::cmp_greater_equal(pointer.target, state.frames.size()) || offset >= 0) return std::nullopt;
  const PathFrame& frame = state.frames[pointer.target];
  const std::int64_t slot = (-offset - 1) / 8;
  if (slot >= frame.slots) return std::nullopt;
  const std::size_t place = frame.first_place + kRegisterCount + slot;
  for (std::size_t above = place; above < kUntraceable && state.unallocated[above]; --above)
    state.unallocated[above] = false;
  return place;
}

void PathMachine::check_access(const PathValue& pointer, int offset, std::uint64_t size) {
  if (pointer.kind == Kind::Other && !pointer.may_be_null) return;
  const Number& varying = scalars_[pointer.scalar];
  const std::int64_t begin = std::int64_t{pointer.offset} + offset;
  const auto end = static_cast<std::int64_t>(begin + size);
  bool is_safe = !pointer.may_be_null && varying.smin > INT32_MIN && varying.smax < INT32_MAX && size < INT32_MAX;
  if (pointer.kind == Kind::Packet) {
    is_safe = varying.smin >= 0 && begin >= 0 && end <= pointer.target;
  } else if (pointer.kind == Kind::Stack) {
    is_safe = is_safe && varying.smin + begin >= -kStackSize && varying.smax + end <= 0;
  } else if (pointer.kind == Kind::Value) {
    const std::uint32_t room = program_.maps[pointer.target].shape.value_size;
    is_safe = is_safe && varying.smin + begin >= 0 && (room == 0 || varying.smax + end <= room);
  } else {
    is_safe = pointer.kind == Kind::Context && pointer.offset == 0;
  }
  if (!is_safe) doubt();
}

void PathMachine::use_buffer(const PathValue& pointer, int offset, std::uint64_t size, bool is_read) {
  if (size == 0) return;
  check_access(pointer, offset, size);
  const Number& varying = scalars_[pointer.scalar];
  if (pointer.kind != Kind::Stack || varying.smin < -kStackSize || varying.smax > kStackSize) return;
  const std::int64_t begin = std::max<std::int64_t>(varying.smin + pointer.offset + offset, -kStackSize);
  const std::int64_t end = varying.smax + pointer.offset + offset + std::min<std::int64_t>(size, kStackSize);
  for (std::int64_t at = begin; at < std::min<std::int64_t>(end, 0); at += 8 - (at & 7)) {
    const std::optional<std::size_t> place = slot_at(pointer, at);
    if (!place) continue;
    if (is_read) state.note_read(*place);
    scrub(state.places[*place], byte_mask(at & 7, std::min(8 - (at & 7), end - at)));
  }
}

PathValue PathMachine::load_from_stack(const Insn& insn, std::size_t place, int first_byte) {
  state.note_read(place);
  PathValue value = state.places[place];
  const int spilled = std::exchange(value.spilled, 0);
  const std::uint8_t zeros = std::exchange(value.zeros, 0);
  const bool is_whole = first_byte == 0 && (insn.size == spilled || (links_spills_ && insn.size < spilled));
  const std::uint8_t bytes = byte_mask(first_byte, insn.size);
  if (spilled != 0 && !value.is_number() && insn.size != 8) doubt();
  if (!is_whole) {
    const bool is_in_zero_spill =
        links_spills_ && first_byte + insn.size <= spilled && value.scalar == ScalarTable::kZero;
    const bool is_zero = is_in_zero_spill || ((zeros & bytes) == bytes && (spilled == 0 || links_spills_));
    value = {.sources = links_spills_ && !is_in_zero_spill ? PlaceSet() : value.sources,
             .scalar = is_zero ? ScalarTable::kZero : scalars_.of_size(insn.size),
             .kind = Kind::Number,
             .is_born_precise = is_zero && !links_spills_};
  } else if (value.is_number() && !scalars_[value.scalar].fits(insn.size)) {
    value = {.sources = value.sources, .scalar = scalars_.low_bytes(value.scalar, insn.size), .kind = Kind::Number};
  }
  state.history += is_whole ? 1 : 0;
  if (insn.src != kFramePointer && !links_spills_) value.sources.reset();
  return value;
}

PathValue PathMachine::load_from_context(const Insn& insn) {
  const Hook hook = program_.functions.front().environment->hook;
  const auto is_at = [&](std::size_t offset) { return std::cmp_equal(insn.off, offset); };
  const bool is_xdp = hook == Hook::Xdp;
  if ((is_xdp || hook == Hook::SocketBuffer) && may_load_packet_pointer(insn, {kind::kContext}, hook)) {
    if (is_at(is_xdp ? offsetof(xdp_md, data_end) : offsetof(__sk_buff, data_end))) return {.kind = Kind::PacketEnd};
    const bool is_metadata = is_at(is_xdp ? offsetof(xdp_md, data_meta) : offsetof(__sk_buff, data_meta));
    return {.id = is_metadata ? UINT32_MAX : 0, .kind = Kind::Packet};
  }
  if (hook == Hook::SocketBuffer && is_at(offsetof(__sk_buff, sk)))
    return {.id = ++last_id_, .kind = Kind::Other, .may_be_null = true};
  return PathValue::number(scalars_.of_size(insn.size));
}

std::optional<ScalarId> PathMachine::frozen_value(const Insn& insn, const PathValue& pointer) {
  if (pointer.kind != Kind::Value || !scalars_[pointer.scalar].is_constant()) return std::nullopt;
  const LoadedMap& map = program_.maps[pointer.target];
  const std::uint64_t begin = scalars_[pointer.scalar].umin + pointer.offset + insn.off;
  if (begin >= map.frozen.size() || begin + insn.size > map.frozen.size() ||
      (begin < map.is_unknown.size() && map.is_unknown[begin]))
    return std::nullopt;
  std::uint64_t word = 0;
  for (int byte = 0; byte < insn.size; ++byte) word |= std::uint64_t{map.frozen[begin + byte]} << (8 * byte);
  return scalars_.constant(word);
}

void PathMachine::load(const Insn& insn) {
  const PathValue pointer = read(insn.src);
  PathValue value = PathValue::number(scalars_.of_size(insn.size));
  const bool is_fixed = pointer.kind == Kind::Stack && pointer.scalar == ScalarTable::kZero;
  const int offset = pointer.offset + insn.off;
  if (const auto place = is_fixed ? slot_at(pointer, offset) : std::nullopt) {
    value = load_from_stack(insn, *place, offset & 7);
  } else {
    use_buffer(pointer, insn.off, insn.size, true);
    if (pointer.kind == Kind::Context) value = load_from_context(insn);
    if (const auto frozen = frozen_value(insn, pointer)) value.scalar = *frozen;
  }
  if (insn.sign_extends && value.is_number()) {
    const Alu extension = insn.size == 1 ? Alu::MovSx8 : insn.size == 2 ? Alu::MovSx16 : Alu::MovSx32;
    value.scalar = scalars_.result(make_alu(extension, 8, 0, {}), value.scalar, value.scalar);
    value.id = 0;
  }
  write(insn.dst, value);
}

void PathMachine::store_to_stack(const Insn& insn, std::size_t place, int first_byte) {
  const bool fits =
      insn.src == kNoReg || !peek(insn.src).is_number() || scalars_[peek(insn.src).scalar].fits(insn.size);
  if (links_spills_ && first_byte == 0 && fits && insn.src != kNoReg) link(peek(insn.src));
  PathValue value = operand(insn);
  PathValue& slot = state.places[place];
  const bool is_traced = insn.dst == kFramePointer || links_spills_;
  const PlaceSet sources = is_traced ? value.sources : slot.sources;
  const bool is_zero = value.is_number() && value.scalar == ScalarTable::kZero;
  const bool is_worth_spilling = links_spills_ || (!is_zero && value.scalar != ScalarTable::kUnknown);
  if (!value.is_number() && insn.size != 8) doubt();
  if (first_byte == 0 && (value.is_number() ? is_worth_spilling : insn.size == 8)) {
    if (!is_traced) state.rely_on(value);
    if (!fits) value.id = 0;
    value.spilled = insn.size;
    value.zeros = links_spills_ ? slot.zeros & ~byte_mask(0, insn.size) : 0;
    slot = value;
    ++state.history;
  } else {
    scrub(slot, byte_mask(first_byte, insn.size));
    if (is_zero) {
      state.rely_on(value);
      slot.zeros |= byte_mask(first_byte, insn.size);
    }
  }
  slot.sources = sources;
  // Only a store to all of a slot ends the life of what it held.
  if (insn.size == 8) state.written[bit_of_place(place)] = true;
}

void PathMachine::store(const Insn& insn) {
  const PathValue pointer = read(insn.dst);
  const bool is_fixed = insn.op == Op::Store && pointer.kind == Kind::Stack && pointer.scalar == ScalarTable::kZero;
  const int offset = pointer.offset + insn.off;
  if (const auto place = is_fixed ? slot_at(pointer, offset) : std::nullopt) {
    store_to_stack(insn, *place, offset & 7);
    return;
  }
  operand(insn);
  use_buffer(pointer, insn.off, insn.size, insn.op == Op::Atomic);
  for (Reg reg = 0; insn.op == Op::Atomic && reg < kFramePointer; ++reg) {
    if ((reads(insn) & reg_bit(reg)) != 0) read(reg);
    if ((writes(insn) & reg_bit(reg)) != 0) write(reg, PathValue::number(scalars_.of_size(insn.size)));
  }
}

}  // namespace bpftrim
