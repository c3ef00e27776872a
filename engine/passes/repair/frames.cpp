// Inlining as a repair. The frames of a chain of calls add up, although a caller's buffer may not be in use during the
// call. And what a caller has tested is of no use to a proof in its callee.

#include <algorithm>

#include "passes/repair/proposer.h"
#include "proof/step/inlining.h"

namespace bpftrim {
namespace {

/// What each slot can be set to after a call without a change in behaviour: its constant, or zero if it is dead.
std::array<std::optional<std::int32_t>, kStackSlots> restorable_slots(const View& view, Position call) {
  const State known = view.truth().at(call).release_state();
  const StackSet live = view.liveness().after(call).stack;
  std::array<std::optional<std::int32_t>, kStackSlots> values;
  for (int slot = 0; slot < kStackSlots; ++slot) {
    std::uint64_t needed = 0;
    for (int byte = 0; byte < 8; ++byte) needed |= live[slot * 8 + byte] ? size_mask(1) << 8 * byte : 0;
    const KnownBits bits = known.slots.at(slot);
    const auto value = static_cast<std::int64_t>(bits.value & needed);
    if ((bits.unknown & needed) == 0 && std::in_range<std::int32_t>(value)) values.at(slot) = value;
  }
  return values;
}

/// Lands stores right after the call to the highest run of `room` bytes that holds nothing but constants.
bool free_room(FunctionHistory& history, Position call, int room, Solver& solver) {
  const std::shared_ptr<const View> view = history.shared_view();
  const auto values = restorable_slots(*view, call);
  Code stores;
  for (int slot = kStackSlots; slot-- > 0 && std::cmp_less(stores.size() * 8, room);) {
    const auto offset = static_cast<std::int16_t>(slot * 8 - kStackSize);
    if (values.at(slot)) {
      stores.push_back(make_store(8, kFramePointer, offset, imm_operand(*values.at(slot))));
    } else {
      stores.clear();
    }
  }
  Insertion insertion(*view, "shared-frame", {call, Spot::Side::After}, history.options().rules.isa);
  insertion.add(stores);
  return std::cmp_equal(stores.size() * 8, room) && land_repair(history, insertion.step(), solver);
}

bool inline_call(FunctionHistory& history, Position call, Solver& solver) {
  const std::optional<int> room = room_to_inline(history.view().typed(), call);
  if (!room || (*room > 0 && !free_room(history, call, *room, solver))) return false;
  const std::optional<Code> lines =
      inlined_call(history.view().typed(), call, LineIndex(history.view().code()).unused_label());
  return lines && !history.take({std::string(kInliningStep), {{call, call + 1, *lines}}}, solver);
}

}  // namespace

bool propose_inlining(RepairBench& bench) {
  return bench.offer(Advance::AnyOtherRefusal,
                     [&] { return inline_call(bench.history, bench.refused.at, bench.solver); });
}

bool propose_shared_frames(FunctionHistory& history, Solver& solver, const RepairJudge& judge) {
  const std::shared_ptr<const View> view = history.shared_view();
  // By callee, from the last to the first.
  std::map<RefId, std::vector<Position>> calls;
  for (Position at = view->code().size(); at-- > 0;) {
    if (room_to_inline(view->typed(), at).value_or(0) > 0) calls[(*view)[at].ref].push_back(at);
  }
  return std::ranges::any_of(calls, [&](const auto& of_callee) {
    return lands_if(history, [&] {
      return std::ranges::all_of(of_callee.second, [&](Position at) { return inline_call(history, at, solver); }) &&
             judge(Advance::None);
    });
  });
}

}  // namespace bpftrim
