// A loop that scans leaves a verifier with another constant offset for each round in which it can end, and all that
// follows is walked for each. Mostly that code needs only a bound. So the offset is forgotten, and masked:
//
//       if r3 > 511 goto L1
//       r1 -= r3                         These two are for a pointer that has the offset already.
//       r3 = le64 r3
//       r3 &= 511
//       r1 += r3
//   L1:
//
// The guard makes the mask harmless with no invariant. A verifier knows the offset there, and so never takes it.

#include <algorithm>
#include <bit>
#include <set>

#include "passes/verifier/proposers.h"

namespace bpftrim {
namespace {

constexpr std::int64_t kLargestForgottenOffset = 0xffff;
/// How many of the function's own constants are tried as a bound.
constexpr std::size_t kMostComparedBounds = 4;
/// A line that is visited more often for each value of a counter lies in a loop within the counter's.
constexpr std::uint64_t kMostVisitsPerValue = 4;

/// A number to forget before a line.
struct OffsetSite {
  Position at = 0;
  Reg number = 0;
  /// Where it is forgotten: in its own register, or in a free one if a loop counts with it.
  Reg copy = 0;
  /// The pointers whose offsets go with it.
  std::vector<Reg> pointers;
};

/// Whether the register can stay live from a line until that comes round again.
bool is_carried_round(const View& view, Position at, Reg reg) {
  const BlockId start = view.graph().block_at(at);
  std::vector<bool> is_seen(view.graph().blocks().size());
  std::vector<std::pair<BlockId, Position>> pending{{start, at}};
  while (!pending.empty()) {
    auto [id, line] = pending.back();
    pending.pop_back();
    const Block& block = view.graph()[id];
    const bool has_returned = id == start && is_seen[start];
    const Position end = has_returned ? at : block.end;
    while (line < end && view.liveness().before(line).has(reg)) ++line;
    if (line < end) continue;
    if (has_returned) return true;
    for (const BlockId next : block.successors()) {
      if (!is_seen[next]) pending.emplace_back(next, view.graph()[next].body);
      is_seen[next] = true;
    }
  }
  return false;
}

/// A walk that was given up has not seen every offset. So a wide mask comes first, and then the function's constants.
std::vector<std::int64_t> likely_bounds(const View& view, std::int64_t seen) {
  std::set<std::int64_t> compared;
  for (const Insn& insn : view.code()) {
    if (insn.op != Op::Branch || insn.src != kNoReg) continue;
    for (const std::int64_t bound : {insn.imm - 1, insn.imm}) {
      if (bound >= seen && bound <= kLargestForgottenOffset) compared.insert(bound);
    }
  }
  const auto mask_for = [](std::uint64_t bound) { return static_cast<std::int64_t>(std::bit_ceil(bound + 1) - 1); };
  std::vector<std::int64_t> bounds{mask_for(compared.empty() ? seen : *compared.rbegin())};
  const auto add = [&](std::int64_t bound) {
    if (std::ranges::count(bounds, bound) == 0) bounds.push_back(bound);
  };
  add(mask_for(seen));
  std::for_each_n(compared.begin(), std::min(compared.size(), kMostComparedBounds), add);
  add(seen);
  return bounds;
}

Code bounding(Draft& draft, Reg reg, std::int64_t most) {
  if (std::has_single_bit<std::uint64_t>(most + 1)) return {make_alu(Alu::And, 8, reg, imm_operand(most))};
  // The verifier walks on with the range before it comes back for the constant, which that covers.
  const Label clamp = draft.new_label();
  const Label end = draft.new_label();
  return {make_branch(Cond::Gt, 8, reg, imm_operand(most), clamp), make_jump(end), make_label(clamp),
          make_alu(Alu::Mov, 8, reg, imm_operand(most)), make_label(end)};
}

Draft forgetting_offset(const View& view, const OffsetSite& site, std::int64_t most) {
  Draft draft(view, "forget");
  const Label end = draft.new_label();
  Code lines;
  if (site.copy != site.number) lines.push_back(make_copy(site.copy, site.number));
  lines.push_back(make_branch(Cond::Gt, 8, site.copy, imm_operand(most), end));
  RegSet changed = reg_bit(site.copy);
  for (const Reg pointer : site.pointers) lines.push_back(make_alu(Alu::Sub, 8, pointer, reg_operand(site.copy)));
  lines.push_back(unchanged_swap(site.copy));
  std::ranges::copy(bounding(draft, site.copy, most), std::back_inserter(lines));
  for (const Reg pointer : site.pointers) {
    lines.push_back(make_alu(Alu::Add, 8, pointer, reg_operand(site.copy)));
    changed |= reg_bit(pointer);
  }
  lines.push_back(make_label(end));
  Insn next = view[site.at];
  if (site.pointers.empty() && next.src == site.number) next.src = site.copy;
  lines.push_back(next);
  draft.replace(site.at, lines);
  draft.rely_on(site.at, RegSet{0});
  if (next.falls_through()) draft.recompute(site.at + 1, changed | writes(next));
  if (next.has_target()) draft.recompute(view.target_of(site.at).body, changed);
  return draft;
}

std::optional<OffsetSite> offset_site(const SurveyedView& code, Position at, Reg number, bool is_added) {
  const View& view = code.view;
  const LineSurvey& seen = code.lines[at];
  const SeenRange& values = seen.numbers.at(number);
  if (!values.varies() || values.least < 0 || values.most > kLargestForgottenOffset) return std::nullopt;
  const RegSet live = view.liveness().before(at).registers();
  OffsetSite site{at, number, number};
  for (Reg reg = 0; !is_added && reg < kFramePointer; ++reg) {
    if ((live & reg_bit(reg)) != 0 && seen.offsets.at(reg).width() == values.width()) site.pointers.push_back(reg);
  }
  if (!is_added && site.pointers.empty()) return std::nullopt;
  if (!is_carried_round(view, at, number)) return site;
  site.copy = std::countr_one(live);
  const bool can_copy = site.copy < kFramePointer && (!is_added || view[at].src == number);
  return can_copy && seen.visits <= kMostVisitsPerValue * (values.width() + 1) ? std::optional(site) : std::nullopt;
}

}  // namespace

Drafts forget_offset(const SurveyedView& code, Position at) {
  const View& view = code.view;
  const RegSet added = view.typed().footprint(at).bounded;
  Drafts drafts;
  for (Reg number = 0; number < kFramePointer; ++number) {
    const bool is_added = (added & reg_bit(number)) != 0;
    if (!is_added && (view.block_at(at).body != at || at == 0)) continue;
    const std::optional<OffsetSite> site = offset_site(code, at, number, is_added);
    if (!site) continue;
    for (const std::int64_t bound : likely_bounds(view, code.lines[at].numbers.at(number).most))
      drafts.push_back(forgetting_offset(view, *site, bound));
  }
  return drafts;
}

}  // namespace bpftrim
