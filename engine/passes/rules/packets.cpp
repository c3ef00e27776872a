#include <algorithm>

#include "passes/rules/rules.h"

// Packet accesses: strength reduction of offsets into pointers, and the merging of bounds checks.

namespace bpftrim {
namespace {

constexpr std::size_t kMaxLinesBetweenChecks = 48;

bool is_packet(const TypeState& types, Reg reg) { return reg != kNoReg && types.regs[reg].kinds == kind::kPacket; }
bool is_sum(const Insn& insn) { return insn.is(Alu::Add) && insn.size == 8 && insn.ref == kNoRef; }

/// A web with all that are copied to or from it.
std::set<WebId> family_of(const View& view, WebId member) {
  std::set<WebId> family{member};
  for (std::vector<WebId> pending{member}; !pending.empty();) {
    const WebId web = pending.back();
    pending.pop_back();
    if (web == kNoWeb) continue;
    for (const Position at : view.webs()[web].lines) {
      if (!view[at].is_copy()) continue;
      const std::array pair{view.webs().before(at, view[at].src), view.webs().written(at)};
      if (pair[0] != web && pair[1] != web) continue;
      std::ranges::copy_if(pair, std::back_inserter(pending), [&](WebId each) { return family.insert(each).second; });
    }
  }
  return family;
}

/// Lets each register of `family` hold its offset plus the pointer in `base`.
class Advance {
 public:
  Advance(const View& view, const std::set<WebId>& family, Reg base)
      : view_(view), family_(family), base_(base), draft_(view, "advance-pointer") {}

  std::optional<Draft> draft() {
    std::set<Position> lines;
    for (const WebId web : family_) lines.insert(view_.webs()[web].lines.begin(), view_.webs()[web].lines.end());
    if (!std::ranges::all_of(lines, [&](Position at) { return rewrite(at); })) return std::nullopt;
    for (const Position at : lines) {
      for (Reg reg = 0; is_cut(view_, draft_.certificate, at) && reg < kFramePointer; ++reg) {
        if (holds_offset(at, reg)) draft_.certificate[at].registers.push_back({reg, reg, ~std::uint64_t{0}, base_});
      }
    }
    return draft_;
  }

 private:
  [[nodiscard]] bool holds_offset(Position at, Reg reg) const { return family_.contains(view_.webs().before(at, reg)); }

  bool rewrite(Position at) {
    const Insn& insn = view_[at];
    for (Reg reg = 0; (writes(insn) & reg_bit(base_)) != 0 && reg < kFramePointer; ++reg) {
      if (holds_offset(at + 1, reg)) return false;
    }
    if (family_.contains(view_.webs().written(at))) {
      const auto constant = constant_set_by(insn);
      if (!constant) return insn.is_copy() || (is_sum(insn) && insn.src == kNoReg);
      draft_.replace(at, {make_copy(insn.dst, base_), make_alu(Alu::Add, 8, insn.dst, imm_operand(*constant))});
      return *constant <= size_mask(2) && is_packet(view_.typed().types_at(at), base_);
    }
    if (!holds_offset(at, insn.src)) return defines_destination(insn) || !holds_offset(at, insn.dst);
    if (!is_sum(insn)) return false;
    const State state = view_.truth().at(at).state();
    if (state.regs[insn.dst].id != state.regs[base_].id) return false;
    draft_.replace(at, {make_copy(insn.dst, insn.src)});
    if (const std::uint64_t gap = state.regs[insn.dst].delta - state.regs[base_].delta; gap != 0)
      draft_.insert_after(at, Code{make_alu(Alu::Add, 8, insn.dst, imm_operand(gap))});
    draft_.rely_on(at, reg_bit(insn.dst) | reg_bit(base_));
    draft_.recompute(at + 1, reg_bit(insn.dst));
    return true;
  }

  const View& view_;
  const std::set<WebId>& family_;
  Reg base_;
  Draft draft_;
};

/// `if pointer > end goto failure`
bool is_bounds_check(const Insn& insn, const TypeState& types) {
  return insn.op == Op::Branch && insn.cond == Cond::Gt && insn.size == 8 && is_packet(types, insn.dst) &&
         is_packet(types, insn.src);
}

/// Whether the code at a failed check cannot tell if the line at `at` has run.
bool is_unseen_by(const StepAcceptor& acceptor, Position at, Position check) {
  const View& view = acceptor.view();
  const Footprint& footprint = view.typed().footprint(at);
  const Live& live = view.liveness().before(view.target_of(check).body);
  if (view[at].op == Op::Branch) return view[at].label == view[check].label;
  if (view[at].op == Op::Store)
    return footprint.space == Space::Stack && (live.stack & footprint.place().bytes()).none();
  return is_pure(view[at], footprint, acceptor.rules()) && !live.has(view[at].dst);
}

/// Whether the first check, moved on by `gap`, shows a verifier what the second does. It gives a range only to pointers
/// with the same variable part, and only within the first 64 KiB.
bool gives_range(const View& view, Position first, Position second, std::int64_t gap) {
  const auto checked_at = [&](Position at) { return view.derived().at(at).state().regs[view[at].dst]; };
  const Value kept = checked_at(first);
  const Value dropped = checked_at(second);
  return kept.id == dropped.id && (gap > 0 ? dropped : kept).number.fits(2);
}

bool let_cover(StepAcceptor& acceptor, Position first, Position second, std::int64_t gap) {
  const View& view = acceptor.view();
  Draft draft(view, "merge-checks");
  draft.erase(second);
  const Reg pointer = view[first].dst;
  if (gap > 0) {
    draft.insert_before(first, Code{make_alu(Alu::Add, 8, pointer, imm_operand(gap))});
    // The way back is taken as late as can be, where it may meet the pointer's next step.
    Position user = first + 1;
    while (user < second && ((reads(view[user]) | writes(view[user])) & reg_bit(pointer)) == 0) ++user;
    draft.insert_before(user, Code{make_alu(Alu::Add, 8, pointer, imm_operand(-gap))});
  }
  RegSet used = 0;
  for (Position at = first; at <= second; ++at) {
    used |= reads(view[at]);
    if (at > first && view.block_at(at).body == at) draft.skip_cut(at);
  }
  draft.rely_on(first, used);
  draft.time_change = acceptor.runs(first) * (gap > 0 ? 2 * acceptor.time_of(make_alu(Alu::Add, 8, 0, {})) : 0) -
                      acceptor.runs(first) * acceptor.time_of(view[second]);
  return acceptor.is_new("merge-checks", second) && acceptor.attempt(draft);
}

}  // namespace

bool advance_pointer(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& sum = view[at];
  if (!is_sum(sum) || sum.src >= kFramePointer || !is_packet(view.typed().types_at(at), sum.dst)) return false;
  const std::set<WebId> family = family_of(view, view.webs().before(at, sum.src));
  if (std::ranges::any_of(family, [&](WebId web) { return web == kNoWeb || view.webs()[web].is_fixed; })) return false;
  const State state = view.truth().at(at).state();
  for (Reg base = 0; base < kFramePointer; ++base) {
    if (state.regs[base].id != state.regs[sum.dst].id) continue;
    const std::optional<Draft> draft = Advance(view, family, base).draft();
    if (draft && acceptor.is_new("advance", at, base) && acceptor.attempt(*draft)) return true;
  }
  return false;
}

bool merge_bounds_checks(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Branch || !is_bounds_check(view[at], view.typed().types_at(at))) return false;
  const State state = view.truth().at(at).state();
  const Value& pointer = state.regs[view[at].dst];
  bool may_widen = true;
  for (Position first = at; first-- > at - std::min(at, kMaxLinesBetweenChecks) && view[first].op != Op::Label;) {
    may_widen &= is_unseen_by(acceptor, first, at);
    if (view[first].op != Op::Branch || !is_bounds_check(view[first], view.typed().types_at(first))) continue;
    const State earlier = view.truth().at(first).state();
    const Value& checked = earlier.regs[view[first].dst];
    if (checked.id != pointer.id || !earlier.regs[view[first].src].is_identical(state.regs[view[at].src])) continue;
    const auto gap = static_cast<std::int64_t>(pointer.delta - checked.delta);
    may_widen &= !view.liveness().before(view.target_of(at).body).has(view[first].dst);
    if ((gap <= 0 || may_widen) && gives_range(view, first, at, gap)) return let_cover(acceptor, first, at, gap);
  }
  return false;
}

}  // namespace bpftrim
