// Spills that a register allocator need not have made. A value that is spilled only to be copied to another place in
// the frame goes there at once, and a pointer that lies at a fixed distance from another is made again from that one:
//
//   *(u64 *)(r10 - 64) = r0            *(u32 *)(r10 - 8) = r0       r1 = r8; r1 += 24
//   call 5                             call 5                       *(u64 *)(r10 - 64) = r1
//   r1 = *(u64 *)(r10 - 64)                                         call 5                       call 5
//   *(u32 *)(r10 - 8) = r1                                          r1 = *(u64 *)(r10 - 64)      r1 = r8; r1 += 24

#include <algorithm>

#include "passes/rules/alternatives.h"
#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

constexpr std::size_t kLongestSpill = 600;
/// Each reload that is made again takes one more line, and the spill had three.
constexpr int kSpillLines = 3;

bool accesses_frame(const View& view, Position at, Op op) {
  return view[at].op == op && view.typed().footprint(at).space == Space::Stack && view[at].base() == kFramePointer &&
         !view[at].sign_extends;
}

bool touches(const Footprint& footprint, const StackSet& bytes) {
  return std::ranges::any_of(footprint.spans(), [&](const StackSpan& span) { return (span.bytes() & bytes).any(); });
}

/// Lets the stores that a reload reads write to where `copy` puts the value. Nothing between may use either place.
bool redirect_spills(Draft& draft, const View& view, Position reload, Position copy) {
  const Place source = view.typed().footprint(reload).place();
  const Place target = view.typed().footprint(copy).place();
  const StackSet both = source.bytes() | target.bytes();
  std::set<Position> seen;
  for (std::vector<Position> pending{reload}; !pending.empty();) {
    const Position at = pending.back();
    pending.pop_back();
    if (at == 0 || seen.size() > kLongestSpill || (view.liveness().before(at).stack & target.bytes()).any())
      return false;
    if (view.block_at(at).body == at)
      draft.certificate[at].transfers = {{target, Place::on_stack(source.begin, target.size)}};
    for (const Position before : lines_before(view, at)) {
      if (!seen.insert(before).second) continue;
      const Footprint& footprint = view.typed().footprint(before);
      if (view[before].is_conditional() && (view.liveness().after(before).stack & target.bytes()).any()) return false;
      if (!touches(footprint, both)) {
        pending.push_back(before);
        continue;
      }
      if (!accesses_frame(view, before, Op::Store) || footprint.place() != source ||
          users_of(view, before, source) != std::vector{reload}) {
        return false;
      }
      Insn store = view[before];
      std::tie(store.off, store.size) = std::tie(view[copy].off, view[copy].size);
      draft.replace(before, {store});
    }
  }
  return true;
}

/// Lines that make the pointer which a reload gives from another one, and the places whose distance they rest on.
std::optional<std::pair<Code, Places>> remade_pointer(const View& view, Position reload) {
  const Place spilled = view.typed().footprint(reload).place();
  const State state = view.truth().at(reload).state();
  const Value wanted = state.read(spilled);
  const Reg reg = view[reload].dst;
  const auto from = [&](Insn first, Place place) -> std::optional<std::pair<Code, Places>> {
    const Value base = state.read(place);
    const auto distance = static_cast<std::int64_t>(wanted.delta - base.delta);
    const bool is_live = place.is_register()
                             ? place.reg == kFramePointer || view.liveness().before(reload).has(place.reg)
                             : view.liveness().before(reload).stack[place.begin];
    if (base.id != wanted.id || place == spilled || !is_live || !std::in_range<std::int32_t>(distance))
      return std::nullopt;
    Code lines{first};
    if (distance != 0) lines.push_back(make_alu(Alu::Add, 8, reg, imm_operand(distance)));
    return std::pair(lines, Places{place, spilled});
  };
  for (Reg base = 0; base < kRegisterCount; ++base) {
    if (auto found = from(make_copy(reg, base), {base})) return found;
  }
  // The lowest is the one that the others were made from.
  std::optional<std::pair<Code, Places>> lowest;
  std::uint64_t least = wanted.delta;
  for (const Cell& cell : state.cells) {
    if (cell.place.size != 8 || static_cast<std::int64_t>(cell.value.delta - least) >= 0) continue;
    if (auto found = from(make_load(8, reg, kFramePointer, static_cast<std::int16_t>(cell.place.begin - kStackSize)),
                          cell.place)) {
      lowest = std::move(found);
      least = cell.value.delta;
    }
  }
  return lowest;
}

}  // namespace

bool coalesce_spill(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (!accesses_frame(view, at, Op::Store) || view[at].src >= kFramePointer) return false;
  const std::optional<Position> reload = last_write(view, at, view[at].src);
  if (!reload || at - *reload > kMaxReach || !accesses_frame(view, *reload, Op::Load) ||
      view[*reload].size < view[at].size)
    return false;
  const Place source = view.typed().footprint(*reload).place();
  const Place target = view.typed().footprint(at).place();
  const Live& live = view.liveness().after(at);
  // A verifier may know a spill that it does not know in another form.
  if (live.has(view[at].src) || overlap(source, target) ||
      ((live.checked_stack | live.array_keys) & target.bytes()).any())
    return false;
  for (Position between = *reload + 1; between < at; ++between) {
    const Footprint& footprint = view.typed().footprint(between);
    if (touches(footprint, target.bytes()) || (footprint.registers & reg_bit(view[at].src)) != 0) return false;
  }
  if (!acceptor.is_new("coalesce-spill", at)) return false;
  Draft draft(view, "coalesce-spill");
  draft.erase(*reload);
  draft.erase(at);
  return redirect_spills(draft, view, *reload, at) && acceptor.attempt(draft);
}

bool remake_spilled_pointer(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (!accesses_frame(view, at, Op::Store) || view[at].size != 8 || view[at].src >= kFramePointer) return false;
  const std::optional<Position> sum = last_write(view, at, view[at].src);
  if (!sum || !view[*sum].is(Alu::Add) || view[*sum].src != kNoReg || !only_computes(view[*sum]) ||
      !view.typed().footprint(*sum).moves_pointer || !acceptor.is_new("remake", at)) {
    return false;
  }
  // The range of a packet pointer, and the trust in one of the kernel, belong to each copy.
  const Kinds pointers = view.typed().types_at(at).regs[view[at].src].kinds & kind::kPointers;
  const Place place = view.typed().footprint(at).place();
  const auto users = pointers == kind::kShared || pointers == kind::kStack ? users_of(view, at, place) : std::nullopt;
  if (!users || users->empty()) return false;
  Draft draft(view, "remake-pointer");
  draft.erase(at);
  int promise = view.liveness().after(at).has(view[at].src) ? 1 : kSpillLines;
  for (const Position user : *users) {
    if (!accesses_frame(view, user, Op::Load) || view.typed().footprint(user).place() != place) return false;
    const auto remade = remade_pointer(view, user);
    if (!remade) return false;
    const auto uses = users_of(view, user, {view[user].dst});
    const auto takes_offset = [&](Position use) {
      return view[use].accesses_memory() && view[use].base() == view[user].dst;
    };
    promise -= remade->first.size() == 1 || (uses && std::ranges::all_of(*uses, takes_offset)) ? 0 : 1;
    draft.replace(user, remade->first);
    draft.rely_on(user, remade->second);
    draft.recompute(user + 1, reg_bit(view[user].dst));
  }
  return promise > 0 && acceptor.attempt(draft);
}

}  // namespace bpftrim
