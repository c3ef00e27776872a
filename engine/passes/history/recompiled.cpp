// A rewrite file does not have the code that it was made for, but its patches show a third of the lines, with their
// slots. After an edit of the source, long stretches of those stand in the new build too, each moved by some distance.
// This is sequence alignment: it finds the distances that explain the most lines, at a price for each change of
// distance. A compiler may give out other registers and stack slots everywhere, so a line that differs only in those
// counts too.

#include "passes/history/recompiled.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace bpftrim {
namespace {

constexpr std::int64_t kMaxShift = 1024;
constexpr int kSameLineScore = 3;
constexpr int kSimilarLineScore = 1;
constexpr int kShiftPrice = 5;

Insn without_target(Insn insn) {
  insn.label = 0;
  insn.ref = insn.ref == kNoRef ? kNoRef : 1;
  return insn;
}

std::uint64_t form_of(Insn insn) {
  if (insn.accesses_memory() && insn.base() == kFramePointer) insn.off = 0;
  for (Reg* reg : {&insn.dst, &insn.src}) *reg = *reg < kFramePointer ? 0 : *reg;
  return hash_of(without_target(insn));
}

/// By slot. Where earlier patches have removed lines from within a hunk, its later lines get wrong slots, and then
/// just find no match.
std::map<std::int64_t, Insn> lines_shown_by(std::span<const Patch> patches) {
  std::map<std::int64_t, Insn> lines;
  for (const Patch& patch : patches) {
    for (const Patch::Hunk& hunk : patch.hunks) {
      std::int64_t slot = LineName::of(hunk.at).slot;
      for (const Insn& insn : hunk.removed) {
        if (insn.op != Op::Label) lines.try_emplace(slot, insn);
        slot += insn.slots();
      }
    }
  }
  return lines;
}

}  // namespace

SlotMap::SlotMap(std::span<const Patch> patches, const TypedCode& compiled)
    : starts_block_(slot_count(compiled.code())) {
  std::unordered_map<std::uint64_t, std::vector<const Insn*>> by_form;
  for (const Insn& insn : compiled.code()) by_form[form_of(insn)].push_back(&insn);
  for (const Block& block : compiled.graph().blocks()) starts_block_.at(compiled[block.body].origin) = true;

  // The best way to end in each distance, as a list that runs backwards.
  struct Way {
    int score = 0;
    Match last;
    std::size_t earlier = 0;
  };
  std::vector<Way> ways(1);
  std::vector<std::optional<std::size_t>> by_shift(2 * kMaxShift + 1);
  by_shift[kMaxShift] = 0;
  std::size_t best = 0;
  for (const auto& [slot, line] : lines_shown_by(patches)) {
    const std::size_t best_so_far = best;
    const std::vector<const Insn*>& similar = by_form[form_of(line)];
    const auto origin_of = [](const Insn* insn) { return std::int64_t{insn->origin}; };
    for (auto other = std::ranges::lower_bound(similar, slot - kMaxShift, {}, origin_of);
         other != similar.end() && origin_of(*other) <= slot + kMaxShift; ++other) {
      const std::int64_t shift = origin_of(*other) - slot;
      std::optional<std::size_t>& own = by_shift[shift + kMaxShift];
      Way way{ways[best_so_far].score - kShiftPrice, {slot, shift}, best_so_far};
      if (own && ways[*own].score >= way.score) way = {ways[*own].score, way.last, *own};
      way.score += without_target(**other) == without_target(line) ? kSameLineScore : kSimilarLineScore;
      own = ways.size();
      if (way.score > ways[best].score) best = *own;
      ways.push_back(way);
    }
  }
  for (; best != 0; best = ways[best].earlier) matches_.push_back(ways[best].last);
  matches_.push_back({-1, 0});
  std::ranges::reverse(matches_);
}

std::uint32_t SlotMap::operator()(std::uint32_t slot) const {
  const auto next = std::ranges::upper_bound(matches_, std::int64_t{slot}, {}, &Match::slot);
  const Match& last = *std::prev(next);
  std::int64_t shift = last.shift;
  if (last.slot != slot && next != matches_.end()) {
    // The other lines that patches name are nearly all the starts of blocks.
    const auto merit = [&](const Match& match) {
      const auto there = static_cast<std::size_t>(slot + match.shift);
      return std::pair(there < starts_block_.size() && starts_block_[there], -std::abs(match.slot - slot));
    };
    if (merit(*next) > merit(last)) shift = next->shift;
  }
  return std::max<std::int64_t>(slot + shift, 0);
}

}  // namespace bpftrim
