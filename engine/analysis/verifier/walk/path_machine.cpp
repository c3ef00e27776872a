// Arithmetic and branches on one path.

#include "analysis/verifier/walk/path_machine.h"

#include <algorithm>
#include <utility>

namespace bpftrim {
namespace {

constexpr std::int64_t kLargestVaryingOffset = 1 << 29;
constexpr std::uint64_t kLargestPacketOffset = 0xffff;

void settle_nullness(WalkedPath& path, std::uint32_t id, bool is_null) {
  for (PathValue& value : path.places) {
    if (!value.may_be_null || value.id != id) continue;
    value.may_be_null = false;
    value.id = 0;
    if (is_null) value.kind = PathValue::Kind::Number;
  }
}

}  // namespace

PathMachine::Next PathMachine::run() {
  const Insn& insn = *line().insn;
  switch (insn.op) {
    case Op::Alu:
    case Op::Swap: {
      const bool splits = splits_mask(insn);
      insn.is(Alu::Mov) ? move(insn) : compute(insn);
      ++state.line;
      return splits ? Next::Both : Next::Line;
    }
    case Op::LoadImm: write(insn.dst, address(insn)); break;
    case Op::Load: load(insn); break;
    case Op::Store:
    case Op::Atomic: store(insn); break;
    case Op::Cast:
      read(insn.src);
      write(insn.dst, {.kind = Kind::Other});
      break;
    case Op::Jump: return decided(true);
    case Op::Branch: return branch(insn);
    case Op::MayGoto: split(); return Next::Both;
    case Op::Exit: return leave();
    default: call(insn); return Next::Line;
  }
  ++state.line;
  return Next::Line;
}

void PathMachine::link(PathValue& value) {
  if (!value.is_number() || (value.id != 0 && value.offset == 0)) return;
  value.offset = 0;
  value.id = links_spills_ && scalars_[value.scalar].is_constant() ? 0 : ++last_id_;
}

void PathMachine::move(const Insn& insn) {
  const bool is_copy =
      insn.src != kNoReg &&
      (insn.size == 8 || (links_near_copies_ && peek(insn.src).is_number() && scalars_[peek(insn.src).scalar].fits(4)));
  if (is_copy) link(peek(insn.src));
  PathValue value = operand(insn);
  if (!is_copy && insn.size == 4) {
    const ScalarId word = value.is_number() ? value.scalar : ScalarTable::kUnknown;
    value = {.sources = value.sources,
             .scalar = scalars_.result(insn, word, word),
             .kind = Kind::Number,
             .is_born_precise = value.is_born_precise};
  }
  write(insn.dst, value);
}

PathValue PathMachine::moved_pointer(const Insn& insn, PathValue pointer, const PathValue& step) {
  state.rely_on(step);
  const Number& number = scalars_[step.scalar];
  if (pointer.may_be_null || number.smin < -kLargestVaryingOffset) doubt();
  if (number.is_constant() && number.smin >= -kLargestVaryingOffset && number.smax <= kLargestVaryingOffset) {
    const std::int64_t offset = pointer.offset + (insn.alu == Alu::Add ? number.smin : -number.smin);
    pointer.offset = static_cast<std::int32_t>(std::clamp(offset, -kLargestVaryingOffset, kLargestVaryingOffset));
    return pointer;
  }
  if (pointer.kind == Kind::Context) doubt();
  pointer.scalar = scalars_.result(insn, pointer.scalar, step.scalar);
  if (pointer.kind == Kind::Packet) {
    pointer.id = ++last_id_;
    pointer.target = 0;
  }
  return pointer;
}

/// Debian's 6.12 walks a mask that is all ones or zero once for each, from where it meets a constant.
bool PathMachine::splits_mask(const Insn& insn) {
  if ((!insn.is(Alu::And) && !insn.is(Alu::Or)) || program_.kernel < KernelVersion{6, 12}) return false;
  PathValue& mask = peek(insn.dst);
  if (!mask.is_number() || !scalars_[operand(insn).scalar].is_constant()) return false;
  const std::optional<ScalarId> ones = scalars_.ones_of_mask(mask.scalar);
  if (!ones) return false;
  state.note_read(place_of(insn.dst));
  mask.id = 0;
  mask.scalar = ScalarTable::kZero;
  fork = state;
  mask.scalar = *ones;
  return true;
}

void PathMachine::compute(const Insn& insn) {
  const PathValue other = operand(insn);
  const PathValue dst = insn.op == Op::Alu && is_move(insn.alu) ? PathValue::number(0) : read(insn.dst);
  PathValue result = PathValue::number(ScalarTable::kUnknown);
  const bool adds = insn.size == 8 && insn.is(Alu::Add);
  if (dst.is_number() && other.is_number()) {
    result.scalar = scalars_.result(insn, dst.scalar, other.scalar);
    if (dst.is_born_precise) state.rely_on(other);
    result.is_born_precise = dst.is_born_precise && (adds || result.scalar != ScalarTable::kUnknown);
    if (links_near_copies_ && adds && insn.src == kNoReg && insn.imm > 0 && dst.id != 0 && dst.offset == 0) {
      result.id = dst.id;
      result.offset = static_cast<std::int32_t>(insn.imm);
    }
  } else if (other.is_number() && (adds || (insn.size == 8 && insn.is(Alu::Sub)))) {
    result = moved_pointer(insn, dst, other);
  } else if (dst.is_number() && adds) {
    result = moved_pointer(insn, other, dst);
  } else if (!insn.is(Alu::Sub)) {
    doubt();
  }
  result.sources = dst.sources | other.sources;
  write(insn.dst, result);
}

PathValue PathMachine::address(const Insn& insn) {
  if (insn.ref == kNoRef) return PathValue::number(line().immediate);
  const LoadedReference& loaded = function().references[insn.ref - 1];
  const auto index = static_cast<std::int32_t>(loaded.index);
  switch (function().environment->reference(insn.ref).kind) {
    case RefKind::Map: return {.target = index, .kind = Kind::Map};
    case RefKind::Global:
      return {.offset = static_cast<std::int32_t>(loaded.offset + insn.imm), .target = index, .kind = Kind::Value};
    case RefKind::Function: return {.target = static_cast<std::int32_t>(line().target), .kind = Kind::Function};
    default: return PathValue::number(line().immediate);
  }
}

PathMachine::Next PathMachine::decided(bool jumps) {
  state.line = jumps ? line().target : state.line + 1;
  return Next::Line;
}

void PathMachine::split() {
  fork = state;
  fork.line = line().target;
  ++state.line;
}

void PathMachine::share_bounds(WalkedPath& path, std::size_t place, ScalarId scalar) {
  PathValue& known = path.places[place];
  if (std::exchange(known.scalar, scalar) == scalar || known.id == 0) return;
  for (PathValue& copy : path.places) {
    if (copy.id != known.id || !copy.is_number()) continue;
    copy.scalar = copy.offset == known.offset ? scalar
                                              : scalars_.result(make_alu(Alu::Add, 8, 0, {}), scalar,
                                                                scalars_.constant(copy.offset - known.offset));
  }
}

PathMachine::Next PathMachine::compare_numbers(const Insn& insn, const PathValue& dst, const PathValue& other) {
  const ScalarTable::Outcome outcome = scalars_.outcome(insn, dst.scalar, other.scalar);
  if (!outcome[0].is_walked || !outcome[1].is_walked) {
    state.rely_on(dst);
    state.rely_on(other);
    return decided(outcome[1].is_walked);
  }
  for (const PathValue* compared : {&dst, &other}) {
    if (!links_spills_ || compared->id == 0) continue;
    // Newer verifiers trace each copy to all the others.
    PlaceSet sources;
    int copies = 0;
    for (const PathValue& copy : state.places) {
      if (copy.id != compared->id) continue;
      sources |= copy.sources;
      ++copies;
    }
    for (PathValue& copy : state.places) copy.sources = copy.id == compared->id ? sources : copy.sources;
    state.history += copies > 1 ? 1 : 0;
  }
  split();
  for (const bool jumps : {false, true}) {
    WalkedPath& path = jumps ? fork : state;
    if (insn.src != kNoReg) share_bounds(path, place_of(insn.src), outcome[jumps].operand);
    share_bounds(path, place_of(insn.dst), outcome[jumps].dst);
  }
  return Next::Both;
}

/// `cond` holds between `pointer` and the end of the packet where the branch jumps.
PathMachine::Next PathMachine::compare_packet(const Insn& insn, Cond cond, Reg pointer) {
  const PathValue checked = peek(pointer);
  const bool jumps_within = cond == Cond::Lt || cond == Cond::Le;
  const bool is_strictly_within = cond == Cond::Lt || cond == Cond::Ge;
  const bool has_end = peek(pointer == insn.dst ? insn.src : insn.dst).kind == Kind::PacketEnd;
  if (has_end && (checked.target == PathValue::kBeyondEnd || (checked.target < 0 && is_strictly_within)))
    return decided(!jumps_within);
  split();
  if (has_end)
    (jumps_within ? state : fork).places[place_of(pointer)].target =
        is_strictly_within ? PathValue::kAtEnd : PathValue::kBeyondEnd;
  const std::uint64_t varying = scalars_[checked.scalar].umax;
  if (checked.offset < (is_strictly_within ? 1 : 0) || varying > kLargestPacketOffset ||
      varying + checked.offset > kLargestPacketOffset)
    return Next::Both;
  for (PathValue& value : (jumps_within ? fork : state).places) {
    if (value.kind == Kind::Packet && value.id == checked.id)
      value.target = std::max(value.target, checked.offset + (is_strictly_within ? 1 : 0));
  }
  return Next::Both;
}

PathMachine::Next PathMachine::branch(const Insn& insn) {
  PathValue other = operand(insn);
  PathValue& compared = read(insn.dst);
  // A verifier that needs the bounds of one operand takes it that they may come from the other.
  if (insn.src != kNoReg) peek(insn.src).sources = other.sources = compared.sources |= other.sources;
  const PathValue dst = compared;
  if (dst.is_number() && other.is_number()) return compare_numbers(insn, dst, other);

  const bool is_equality = insn.cond == Cond::Eq || insn.cond == Cond::Ne;
  if (is_equality && other.is_number() && other.scalar == ScalarTable::kZero) {
    const bool is_never_null = dst.kind == Kind::Value || dst.kind == Kind::Other ||
                               (dst.kind == Kind::Map && program_.kernel >= KernelVersion{6, 12});
    if (!dst.may_be_null && is_never_null) {
      state.rely_on(other);
      return decided(insn.cond == Cond::Ne);
    }
    if (dst.may_be_null && insn.src == kNoReg && insn.size == 8) {
      split();
      settle_nullness(state, dst.id, insn.cond == Cond::Ne);
      settle_nullness(fork, dst.id, insn.cond == Cond::Eq);
      return Next::Both;
    }
  }
  if (insn.size == 8 && insn.cond >= Cond::Gt && insn.cond <= Cond::Le) {
    if (dst.kind == Kind::Packet && (other.kind == Kind::PacketEnd || other.kind == Kind::Packet))
      return compare_packet(insn, insn.cond, insn.dst);
    if (dst.kind == Kind::PacketEnd && other.kind == Kind::Packet)
      return compare_packet(insn, mirrored(insn.cond), insn.src);
  }
  split();
  return Next::Both;
}

}  // namespace bpftrim
