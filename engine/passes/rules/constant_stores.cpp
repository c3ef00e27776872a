// Stores that fill a structure on the stack. Those of constants within one word become one, which goes first and which
// the others overwrite in part:
//
//   *(u8 *)(r10 - 6) = r5                *(u64 *)(r10 - 8) = 0
//   *(u32 *)(r10 - 4) = 0     becomes    *(u8 *)(r10 - 6) = r5
//   *(u8 *)(r10 - 5) = 0
//   *(u16 *)(r10 - 8) = 0
//
// And a store goes if the bytes have its value already, as after zeroing or an earlier spill.

#include <algorithm>

#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

constexpr Position kStoreReach = 48;

bool stores_to_frame(const View& view, Position at) {
  return view[at].op == Op::Store && view[at].dst == kFramePointer && view.typed().footprint(at).space == Space::Stack;
}

/// The stores within `word`, from `last` upwards, with nothing else between them that uses it.
std::vector<Position> stores_within(const View& view, Position last, Place word) {
  std::vector<Position> stores;
  for (Position at = last + 1; at-- > view.block_at(last).body && last - at < kStoreReach && view[at].op != Op::Call;) {
    const auto spans = view.typed().footprint(at).spans();
    if (std::ranges::none_of(spans, [&](const StackSpan& span) { return (span.bytes() & word.bytes()).any(); }))
      continue;
    if (!stores_to_frame(view, at) || (spans.front().bytes() & ~word.bytes()).any()) break;
    stores.push_back(at);
  }
  return stores;
}

std::optional<Change> with_one_constant(const View& view, const std::vector<Position>& stores, Place word) {
  Change change{stores.back(), stores.front() + 1, {Insn{}}};
  Evaluator known = view.truth().at(change.begin);
  StackSet variable;
  for (Position at = change.begin; at < change.end; ++at) {
    const bool is_member = std::ranges::count(stores, at) > 0;
    const StackSet bytes = is_member ? view.typed().footprint(at).place().bytes() : StackSet{};
    if (!is_member || !known.operand(view[at]).is_constant() || (bytes & variable).any()) {
      change.replacement.push_back(view[at]);
      variable |= bytes;
    }
    known.run(view[at], view.typed().footprint(at));
  }
  if (change.replacement.size() >= change.end - change.begin) return std::nullopt;
  std::uint64_t value = 0;
  for (int byte = word.begin; byte < word.begin + word.size; ++byte) {
    if (variable[byte] || !view.liveness().after(stores.front()).stack[byte]) continue;
    const Value left = known.state().read(Place::on_stack(byte, 1));
    if (!left.is_constant()) return std::nullopt;
    value |= left.number.umin << 8 * (byte - word.begin);
  }
  const Insn store = make_store(word.size, kFramePointer, static_cast<std::int16_t>(word.begin - kStackSize),
                                imm_operand(static_cast<std::int64_t>(value)));
  change.replacement.front() = store;
  return ((store.imm ^ value) & size_mask(word.size)) == 0 ? std::optional(change) : std::nullopt;
}

}  // namespace

bool merge_constant_stores(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (!stores_to_frame(view, at)) return false;
  const Place place = view.typed().footprint(at).place();
  for (int size = 8; size > place.size && size >= 4; size /= 2) {
    const Place word = Place::on_stack(place.begin - place.begin % size, size);
    const std::vector<Position> stores = stores_within(view, at, word);
    if (stores.size() < 2 || !acceptor.is_new("constant-stores", at, size)) continue;
    const auto change = with_one_constant(view, stores, word);
    if (change && !acceptor.substitute("merge-zeroing", {*change})) return true;
  }
  return false;
}

bool remove_repeated_store(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (!stores_to_frame(view, at) || !acceptor.is_new("repeated-store", at)) return false;
  const Evaluator known = view.truth().at(at);
  const Place place = view.typed().footprint(at).place();
  const Value held = known.state().read(place);
  const Value stored = known.operand(view[at]);
  const bool is_there = held.is_constant() && stored.is_constant()
                            ? held.number.umin == (stored.number.umin & size_mask(place.size))
                            : view[at].src != kNoReg && held.is_identical(stored);
  return is_there && !acceptor.substitute("repeated-store", {{at, at + 1}});
}

}  // namespace bpftrim
