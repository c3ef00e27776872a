#include <algorithm>

#include "bpf/loader_shapes.h"
#include "passes/rules/rules.h"

// The stack frame: store widening, and stack slot colouring, which lets spills share a slot.

namespace bpftrim {
namespace {

constexpr Position kSlotReach = 128;

/// Whether an earlier store has no live bytes but some of `bytes`, so that it dies if they are written here.
bool would_free_a_store(const View& view, Position at, const StackSet& bytes) {
  for (Position before = at; before-- > at - std::min(at, kSlotReach);) {
    const Footprint& footprint = view.typed().footprint(before);
    if (view[before].op != Op::Store || footprint.space != Space::Stack) continue;
    const StackSet live = footprint.place().bytes() & view.liveness().before(before + 1).stack;
    if ((live & bytes).any() && (live & ~bytes).none()) return true;
  }
  return false;
}

/// The store over all of `word`, if the bytes that it gains are dead or would not change.
std::optional<Insn> widened(const View& view, Position at, Place word) {
  Insn store = view[at];
  const Place place = view.typed().footprint(at).place();
  const Evaluator known = view.truth().at(at);
  const Value value = known.operand(store);
  const int shift = 8 * (place.begin - word.begin);
  if (!value.is_constant() && (value.nature != Nature::Number || shift != 0)) return std::nullopt;
  KnownBits bits = value.number.bits;
  if (value.is_constant()) bits.value = (bits.value & size_mask(place.size)) << shift;
  for (int byte = word.begin; byte < word.begin + word.size; ++byte) {
    if (overlap(Place::on_stack(byte, 1), place) || !view.liveness().before(at + 1).stack[byte]) continue;
    const Value old = known.state().read(Place::on_stack(byte, 1));
    const int bit = 8 * (byte - word.begin);
    if (value.is_constant()) bits.value |= old.number.umin << bit;
    if (!old.is_constant() || (bits.unknown >> bit & 0xff) != 0 || (bits.value >> bit & 0xff) != old.number.umin)
      return std::nullopt;
  }
  store.off = static_cast<std::int16_t>(store.off + word.begin - place.begin);
  store.size = word.size;
  if (!value.is_constant() || (store.src != kNoReg && bits.value == value.number.umin)) return store;
  store.src = kNoReg;
  store.imm = static_cast<std::int32_t>(bits.value);
  return ((store.imm ^ bits.value) & size_mask(word.size)) == 0 ? std::optional(store) : std::nullopt;
}

/// How a function uses one 8-byte slot.
struct SlotUse {
  /// Only loads and stores through the frame pointer touch it.
  bool is_movable = true;
  bool holds_pointer = false;
  bool is_written_in_part = false;
  /// The lines before which it is live, or after a store.
  std::vector<bool> is_busy;
};

std::vector<SlotUse> survey_slots(const View& view) {
  const Position size = view.code().size();
  std::vector<SlotUse> uses(kStackSlots, {.is_busy = std::vector<bool>(size + 1)});
  for (Position at = 0; at < size; ++at) {
    const Insn& insn = view[at];
    const Footprint& footprint = view.typed().footprint(at);
    for (const StackSpan& span : footprint.spans()) {
      for (int slot = span.begin / 8; slot * 8 < span.begin + span.size; ++slot) {
        SlotUse& use = uses[slot];
        use.is_movable &= footprint.space == Space::Stack && insn.base() == kFramePointer;
        if (span.use == StackSpan::Use::Read) continue;
        use.is_busy[at + 1] = true;
        use.is_written_in_part |= insn.op != Op::Store || insn.size < 8;
        use.holds_pointer |= insn.src != kNoReg && view.typed().types_at(at).regs[insn.src].may_be(kind::kPointers);
      }
    }
    const StackSet& live = view.liveness().before(at).stack;
    for (int byte = kStackSize - view.typed().stack_depth(); byte < kStackSize; ++byte) {
      if (live[byte]) uses[byte / 8].is_busy[at] = true;
    }
  }
  return uses;
}

bool may_share(const SlotUse& a, const SlotUse& b) {
  // Without privileges, no part of a spilled pointer may be overwritten.
  if ((a.holds_pointer && b.is_written_in_part) || (b.holds_pointer && a.is_written_in_part)) return false;
  return std::ranges::equal(a.is_busy, b.is_busy, [](bool mine, bool theirs) { return !mine || !theirs; });
}

/// The first of the slot's lives: lines that are busy, and that no store to all of the slot divides.
std::vector<bool> first_life(const View& view, const std::vector<bool>& is_busy) {
  std::vector<bool> life(is_busy.size());
  std::vector<Position> pending{static_cast<Position>(std::ranges::find(is_busy, true) - is_busy.begin())};
  while (!pending.empty()) {
    const Position at = pending.back();
    pending.pop_back();
    if (at >= view.code().size() || !is_busy[at] || life[at]) continue;
    life[at] = true;
    if (view[at].falls_through()) pending.push_back(at + 1);
    if (view[at].has_target()) pending.push_back(view.target_of(at).begin);
    const Block& block = view.block_at(at);
    if (at > block.begin) pending.push_back(at - 1);
    for (const BlockId from : at == block.begin ? block.predecessors : std::span<const BlockId>())
      pending.push_back(view.graph()[from].end - 1);
  }
  return life;
}

/// Moves what the slot `from` holds where it `is_busy`.
Draft moving_slot(const View& view, int from, int to, const std::vector<bool>& is_busy) {
  Draft draft(view, "pack-stack");
  for (Position at = 0; at < view.code().size(); ++at) {
    const Footprint& footprint = view.typed().footprint(at);
    if (footprint.space == Space::Stack && footprint.place().begin / 8 == from &&
        is_busy[view[at].op == Op::Store ? at + 1 : at]) {
      Insn insn = view[at];
      insn.off = static_cast<std::int16_t>(insn.off + 8 * (to - from));
      draft.replace(at, {insn});
    }
    const StackSet& live = view.liveness().before(at).stack;
    for (int first = 0, end = 0; is_busy[at] && view.block_at(at).body == at && first < 8; first = end + 1) {
      for (end = first; end < 8 && live[from * 8 + end];) ++end;
      if (end == first) continue;
      draft.certificate[at].transfers.push_back(
          {Place::on_stack(to * 8 + first, end - first), Place::on_stack(from * 8 + first, end - first)});
    }
  }
  return draft;
}

/// What one slot holds on some lines goes to another.
struct SlotMove {
  int from = 0;
  int to = 0;
  std::vector<bool> is_busy;
};

/// Adds to `moves` what gives each life of a slot another, from `first` on, and updates `uses`.
bool plan_clearing(const View& view, std::vector<SlotUse>& uses, int slot, int first, std::vector<SlotMove>& moves) {
  if (!uses[slot].is_movable) return false;
  while (std::ranges::find(uses[slot].is_busy, true) != uses[slot].is_busy.end()) {
    SlotUse life = uses[slot];
    life.is_busy = first_life(view, life.is_busy);
    int to = first;
    while (to < kStackSlots && (to == slot || !may_share(life, uses[to]))) ++to;
    if (to == kStackSlots) return false;
    uses[to].holds_pointer |= life.holds_pointer;
    uses[to].is_written_in_part |= life.is_written_in_part;
    for (Position at = 0; at < life.is_busy.size(); ++at) {
      if (!life.is_busy[at]) continue;
      uses[to].is_busy[at] = true;
      uses[slot].is_busy[at] = false;
    }
    moves.push_back({slot, to, std::move(life.is_busy)});
  }
  uses[slot].holds_pointer = uses[slot].is_written_in_part = false;
  return true;
}

/// Clears the deepest slot, life by life. If that does not fit in, another slot is cleared to make room. Which slots
/// share may matter to a verifier's pruning, so a few ways are tried.
bool pack_lives(StepAcceptor& acceptor, const std::vector<SlotUse>& surveyed, int deepest) {
  constexpr int kMostWays = 8;
  const std::shared_ptr<const View> view = acceptor.shared_view();
  for (int cleared = deepest, ways = 0; cleared < kStackSlots && ways < kMostWays; ++cleared) {
    if (!surveyed[cleared].is_movable) continue;
    std::vector<SlotUse> uses = surveyed;
    std::vector<SlotMove> moves;
    if (!plan_clearing(*view, uses, cleared, deepest + 1, moves) || moves.empty() ||
        !plan_clearing(*view, uses, deepest, deepest + 1, moves))
      continue;
    ++ways;
    // No step moves a line.
    const auto lands = [&](const SlotMove& move) {
      return acceptor.land(moving_slot(acceptor.view(), move.from, move.to, move.is_busy));
    };
    if (acceptor.attempt([&] { return std::ranges::all_of(moves, lands); }, StepAcceptor::TieBreak::Stack)) return true;
  }
  return false;
}

}  // namespace

bool widen_store(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Store || view.typed().footprint(at).space != Space::Stack) return false;
  const Place place = view.typed().footprint(at).place();
  for (int size = 8; size > place.size; size /= 2) {
    const Place word = Place::on_stack(place.begin - place.begin % size, size);
    if (!would_free_a_store(view, at, word.bytes() & ~place.bytes())) continue;
    const std::optional<Insn> store = widened(view, at, word);
    if (store && acceptor.is_new("widen", at, size) &&
        acceptor.attempt([&] { return acceptor.land("widen-store", {at, at + 1, {*store}}); })) {
      return true;
    }
  }
  return false;
}

bool pack_stack(StepAcceptor& acceptor) {
  const View& view = acceptor.view();
  if (view.typed().stack_depth() <= 8 || has_fast_call(view.typed())) return false;
  const int deepest = (kStackSize - view.typed().stack_depth()) / 8;
  const std::vector<SlotUse> uses = survey_slots(view);
  if (!uses[deepest].is_movable) return false;
  if (acceptor.objective().goal() == Goal::Verifier) return pack_lives(acceptor, uses, deepest);
  for (int slot = kStackSlots - 1; slot > deepest; --slot) {
    if (may_share(uses[deepest], uses[slot]))
      return acceptor.attempt(moving_slot(view, deepest, slot, uses[deepest].is_busy), StepAcceptor::TieBreak::Stack);
  }
  return false;
}

}  // namespace bpftrim
