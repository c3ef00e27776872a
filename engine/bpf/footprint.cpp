#include <linux/bpf.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "bpf/environment.h"
#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"
#include "bpf/types.h"

namespace bpftrim {
namespace {

using Use = StackSpan::Use;

void add_span(Footprint& footprint, Use use, bool vague, std::int64_t begin, std::int64_t size) {
  footprint.span_storage.at(footprint.span_count++) = {vague && use == Use::Overwrite ? Use::Update : use, vague,
                                                       static_cast<std::int16_t>(begin),
                                                       static_cast<std::int16_t>(size)};
}

void add_precaution(Footprint& footprint, int begin, int size) {
  add_span(footprint, Use::Read, true, begin, size);
  footprint.span_storage[footprint.span_count - 1].is_precaution = true;
}

void add_whole_stack(Footprint& footprint, Use use) { add_span(footprint, use, true, 0, kStackSize); }

bool may_reach_stack(Type pointer, const TypeState& types) {
  return pointer.may_be(kind::kStack) || (types.escaped && pointer.may_be(kind::kForeign));
}

/// The first of `size` bytes at `off` from a pointer, if they are known and lie within the frame.
std::optional<std::int64_t> frame_index(Type pointer, std::int64_t off, std::int64_t size) {
  const std::int64_t begin = kStackSize + std::int64_t{pointer.value} + off;
  if (!pointer.is_exact(kind::kStack) || begin < 0 || size < 0 || begin + size > kStackSize) return std::nullopt;
  return begin;
}

Space space_of(Type pointer) {
  switch (pointer.kinds & kind::kPointers) {
    case kind::kPacket: return Space::Packet;
    case kind::kContext: return Space::Context;
    case kind::kShared: return Space::Shared;
    default: return Space::Unknown;
  }
}

bool is_wide(const Insn& insn, Type base, Hook hook) {
  if (insn.size != 4) return false;
  // A store to queue_mapping is dropped if the whole register is 0xffff or more. An immediate is compared by its sign.
  if (insn.op == Op::Store) {
    return std::cmp_equal(insn.off, offsetof(__sk_buff, queue_mapping)) && base.may_be(kind::kContext) &&
           (hook == Hook::SocketBuffer || hook == Hook::Unknown);
  }
  // A socket without a receive queue gives a 64-bit -1.
  const bool may_be_socket =
      base.may_be(kind::kForeign) || (base.may_be(kind::kContext) && (hook == Hook::Other || hook == Hook::Unknown));
  return may_load_packet_pointer(insn, base, hook) ||
         (std::cmp_equal(insn.off, offsetof(bpf_sock, rx_queue_mapping)) && may_be_socket);
}

void describe_access(Footprint& footprint, const Insn& insn, const TypeState& types, Hook hook) {
  const Type base = types.regs[insn.base()];
  const bool plain = insn.ref == kNoRef && insn.op != Op::Atomic;
  if (const auto begin = frame_index(base, insn.off, insn.size); plain && begin && *begin % insn.size == 0) {
    footprint.space = is_placeholder(insn) ? Space::Unknown : Space::Stack;
    add_span(footprint, insn.op == Op::Load ? Use::Read : Use::Overwrite, false, *begin, insn.size);
    return;
  }
  footprint.is_wide = is_wide(insn, base, hook);
  footprint.may_reach_caller = hook == Hook::Unknown && base.may_be(kind::kForeign);
  footprint.space = may_be_patched(insn) ? Space::Unknown : space_of(base);
  footprint.has_moved_context = base.is_moved;
  footprint.is_wide |= base.is_moved && insn.size == 4 && hook != Hook::Numbers;
  if (footprint.space == Space::Unknown && (may_reach_stack(base, types) || types.escaped)) {
    add_whole_stack(footprint, insn.op == Op::Load ? Use::Read : Use::Update);
  }
  footprint.leaks_frame = insn.op != Op::Load && insn.src != kNoReg && types.regs[insn.src].may_be(kind::kStack);
}

std::optional<std::int64_t> buffer_size(Argument argument, Reg reg, const TypeState& types,
                                        const Environment& environment) {
  if (argument == Argument::Key || argument == Argument::Value) {
    if (!types.regs[1].is_exact(kind::kMap)) return std::nullopt;
    const MapShape& map = environment.reference(types.regs[1].value).map;
    const std::uint32_t size = argument == Argument::Key ? map.key_size : map.value_size;
    return size == 0 ? std::nullopt : std::optional<std::int64_t>(size);
  }
  const Type size = types.regs.at(reg + 1);
  return size.is_exact(kind::kNumber) ? std::optional<std::int64_t>(size.value) : std::nullopt;
}

/// Gives the bytes, if they are known and on the stack.
std::optional<StackSpan> describe_buffer(Footprint& footprint, Use use, Type pointer, std::optional<std::int64_t> size,
                                         const TypeState& types) {
  if (!may_reach_stack(pointer, types)) return std::nullopt;
  if (const auto begin = size ? frame_index(pointer, 0, *size) : std::nullopt) {
    add_span(footprint, use, false, *begin, *size);
    return footprint.spans().back();
  }
  const std::int64_t from = frame_index(pointer, 0, 0).value_or(0);
  add_span(footprint, use, true, from, kStackSize - from);
  return std::nullopt;
}

/// Returns whether the key or the value for an unknown map is known to end somewhere in the frame.
bool describe_untold_buffer(Footprint& footprint, Argument argument, Reg reg, const TypeState& types,
                            const MapShape& largest) {
  const std::int64_t size = argument == Argument::Key ? largest.key_size : largest.value_size;
  const auto begin = frame_index(types.regs[reg], 0, 0);
  if (types.regs[1].is_exact(kind::kMap) || size == 0 || !begin) return false;
  add_span(footprint, Use::Read, true, *begin, std::min(size, kStackSize - *begin));
  return true;
}

/// An application may make a map's keys or values larger before it loads the object, and the helper then reads on.
/// What it can find there is whatever was stored behind the declared bytes, up to a gap too wide to be padding.
void keep_adjoining_stores(Footprint& footprint, const StackSpan& declared, const TypeState& types) {
  const int begin = declared.begin + declared.size;
  int end = begin;
  for (int byte = begin; byte < kStackSize && byte < end + 8; ++byte) {
    if (types.stored[byte]) end = byte + 1;
  }
  if (end > begin) add_precaution(footprint, begin, end - begin);
}

void describe_helper(Footprint& footprint, const Insn& call, const Prototype& prototype, const TypeState& types,
                     const Environment& environment) {
  for (Reg reg = 1; reg <= prototype.last_register(); ++reg) {
    footprint.registers |= reg_bit(reg);
    const Type type = types.regs[reg];
    const Argument argument = prototype.argument(reg);
    if (argument == Argument::Size && !type.exact) footprint.bounded |= reg_bit(reg);
    const auto buffer = [&](Use use) {
      return describe_buffer(footprint, use, type, buffer_size(argument, reg, types, environment), types);
    };
    switch (argument) {
      case Argument::Key:
      case Argument::Value:
        if (describe_untold_buffer(footprint, argument, reg, types, environment.largest_untold_map)) break;
        if (const auto declared = buffer(Use::Read)) {
          const std::uint32_t map_type = environment.reference(types.regs[1].value).map.type;
          if (argument == Argument::Value || !has_fixed_key_size(map_type))
            keep_adjoining_stores(footprint, *declared, types);
        }
        break;
      case Argument::Reads: buffer(Use::Read); break;
      case Argument::Fills:
        // Without CAP_PERFMON, recent verifiers do not count a helper's output as initializing the stack.
        if (const auto filled = buffer(Use::Overwrite); filled && helper_of(call).has(Helper::kFillsUnprivileged))
          add_precaution(footprint, filled->begin, filled->size);
        break;
      case Argument::Updates: buffer(Use::Update); break;
      case Argument::Address:
        if (type.may_be(kind::kStack) || types.escaped) add_whole_stack(footprint, Use::Read);
        break;
      default:
        if (type.may_be(kind::kStack)) {
          add_whole_stack(footprint, Use::Update);
          footprint.leaks_frame = true;
        }
    }
  }
}

void describe_call(Footprint& footprint, const Insn& insn, const TypeState& types, const Environment& environment) {
  if (const Prototype* prototype = prototype_of(insn)) {
    describe_helper(footprint, insn, *prototype, types, environment);
    return;
  }
  const RegSet arguments = arguments_of(insn, environment);
  footprint.registers |= arguments;
  for (Reg reg = 1; reg <= 5; ++reg)
    footprint.leaks_frame |= (arguments & reg_bit(reg)) != 0 && types.regs[reg].may_be(kind::kStack);
  if (footprint.leaks_frame || types.escaped) add_whole_stack(footprint, Use::Update);
}

bool may_compute_on_arena(const Insn& insn, const TypeState& types, const Environment& environment) {
  if (insn.op != Op::Alu || insn.size != 8 || is_move(insn.alu) || !has_arena_mark(environment)) return false;
  return types.regs[insn.dst].may_be(kind::kForeign) ||
         (insn.src != kNoReg && types.regs[insn.src].may_be(kind::kForeign));
}

bool reads_frame_address(const StackSpan& span, const TypeState& types) {
  if (span.use == Use::Overwrite || span.is_precaution) return false;
  for (int slot = span.begin / 8; slot * 8 < span.begin + span.size; ++slot) {
    if (types.slots[slot].may_be(kind::kStack)) return true;
  }
  return false;
}

StackSet bytes_unless(const Footprint& footprint, Use left_out) {
  StackSet bytes;
  for (const StackSpan& span : footprint.spans()) {
    if (span.use != left_out && !span.is_precaution) bytes |= span.bytes();
  }
  return bytes;
}

}  // namespace

bool Footprint::follows_from(const Footprint& other) const {
  // A verifier rewrites an access to the context, and so lets it serve no other pointer.
  if (space != other.space && other.space == Space::Context) return false;
  if (other.has_moved_context && !has_moved_context) return false;
  // A known offset comes of adding constants to the frame pointer, which rests on no assumption.
  if (space == Space::Stack) return true;
  if ((space != other.space && space != Space::Unknown) || (other.is_wide && !is_wide)) return false;
  const auto covers = [&](Use left_out) {
    return (bytes_unless(other, left_out) & ~bytes_unless(*this, left_out)).none();
  };
  return std::ranges::equal(spans(), other.spans()) || (covers(Use::Read) && covers(Use::Overwrite));
}

StackSet stack_bytes(int begin, int size) {
  // Shifting so wide a set is slow.
  static const std::array<StackSet, kStackSize + 1> below = [] {
    std::array<StackSet, kStackSize + 1> sets;
    for (int byte = 0; byte < kStackSize; ++byte) sets[byte + 1] = StackSet(sets[byte]).set(byte);
    return sets;
  }();
  return below.at(std::min(begin + size, kStackSize)) ^ below.at(begin);
}

Footprint footprint_of(const Insn& insn, const TypeState& types, const Environment& environment) {
  Footprint footprint{.registers = reads(insn)};
  if (insn.accesses_memory()) describe_access(footprint, insn, types, environment.hook);
  if (insn.op == Op::Call) describe_call(footprint, insn, types, environment);
  if (insn.op == Op::Call || insn.op == Op::LoadPacket) footprint.space = Space::Unknown;
  if (insn.size == 8 && (insn.is(Alu::Add) || insn.is(Alu::Sub))) {
    const auto is_pointer = [&](Reg reg) { return reg != kNoReg && types.regs[reg].may_be(kind::kPointers); };
    footprint.moves_pointer = is_pointer(insn.dst) || is_pointer(insn.src);
    if (footprint.moves_pointer && insn.src != kNoReg) footprint.bounded = reads(insn);
  }
  footprint.is_wide |= may_compute_on_arena(insn, types, environment);
  if (insn.op == Op::Exit && environment.returns_pair) footprint.registers |= reg_bit(2);
  if (footprint.space != Space::Stack) {
    for (const StackSpan& span : footprint.spans()) footprint.leaks_frame |= reads_frame_address(span, types);
  }
  return footprint;
}

}  // namespace bpftrim
