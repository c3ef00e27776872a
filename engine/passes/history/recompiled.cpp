// A rewrite file does not have the code that it was made for, but its patches show a quarter of the lines, with their
// slots. After an edit of the source, long stretches of those stand in the new build too, each moved by some distance.
// This is sequence alignment: it finds the distances that explain the most lines, at a price for each change of
// distance. A compiler may give out other registers and stack slots everywhere, so a line that differs only in those
// counts too.

#include "passes/history/recompiled.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <set>
#include <unordered_map>

namespace bpftrim {
namespace {

constexpr std::int64_t kMaxShift = 1024;
constexpr int kSameLineScore = 3;
constexpr int kSimilarLineScore = 1;
/// For each bit of the change.
constexpr int kShiftPrice = 3;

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

/// What some patches show of the code that they start from.
struct Sightings {
  std::map<std::int64_t, Insn> lines;
  /// The slots that jumps lead to.
  std::set<std::int64_t> targets;

  explicit Sightings(std::span<const Patch> patches) {
    std::set<std::int64_t> changed;
    for (const Patch& patch : patches) {
      for (const Patch::Hunk& hunk : patch.hunks) {
        std::int64_t slot = LineName::of(hunk.at).slot;
        // Past a line that an earlier patch has changed, the slots of a hunk are not known.
        bool is_compiled = true;
        for (const Insn& insn : hunk.removed) {
          if (insn.has_target()) targets.insert(LineName::of(insn.label).slot);
          if (insn.op == Op::Label) continue;
          is_compiled &= changed.insert(slot).second;
          if (is_compiled) lines.emplace(slot, insn);
          slot += insn.slots();
        }
      }
    }
  }
};

/// Lines from the slot `first` to the slot `last` are found again, all moved by `shift`.
struct Stretch {
  std::int64_t first = -1;
  std::int64_t last = -1;
  std::int64_t shift = 0;
  /// Of it and all stretches before it.
  int score = 0;
  std::shared_ptr<const Stretch> earlier;
};

/// The last stretch of the best alignment.
Stretch best_alignment(const std::map<std::int64_t, Insn>& lines, const TypedCode& compiled) {
  std::unordered_map<std::uint64_t, std::vector<const Insn*>> by_form;
  for (const Insn& insn : compiled.code()) by_form[form_of(insn)].push_back(&insn);

  // For each distance, the best alignment that ends in it.
  std::vector<std::optional<Stretch>> by_shift(2 * kMaxShift + 1);
  Stretch best = by_shift[kMaxShift].emplace();
  for (const auto& [slot, line] : lines) {
    const auto earlier = std::make_shared<const Stretch>(best);
    const std::vector<const Insn*>& similar = by_form[form_of(line)];
    const auto origin_of = [](const Insn* insn) { return std::int64_t{insn->origin}; };
    for (auto other = std::ranges::lower_bound(similar, slot - kMaxShift, {}, origin_of);
         other != similar.end() && origin_of(*other) <= slot + kMaxShift; ++other) {
      const std::int64_t shift = origin_of(*other) - slot;
      std::optional<Stretch>& own = by_shift[shift + kMaxShift];
      const auto distance = static_cast<std::uint64_t>(std::abs(shift - earlier->shift));
      const int after_change = earlier->score - kShiftPrice * static_cast<int>(std::bit_width(distance));
      if (!own || own->score < after_change) own = {slot, slot, shift, after_change, earlier};
      own->last = slot;
      own->score += without_target(**other) == without_target(line) ? kSameLineScore : kSimilarLineScore;
      if (own->score > best.score) best = *own;
    }
  }
  return best;
}

}  // namespace

SlotMap::SlotMap(std::span<const Patch> patches, const TypedCode& compiled) {
  const Sightings seen(patches);
  std::set<std::int64_t> targets;
  for (const Block& block : compiled.graph().blocks()) {
    if (block.begin < block.body) targets.insert(compiled[block.body].origin);
  }
  const Stretch best = best_alignment(seen.lines, compiled);
  for (const Stretch* stretch = &best; stretch->earlier; stretch = stretch->earlier.get()) {
    const Stretch& last = *stretch->earlier;
    const Stretch& next = *stretch;
    // The distance changes somewhere between the two: after the last target that only the old one explains.
    std::int64_t first = last.last + 1;
    for (auto each = seen.targets.upper_bound(last.last); each != seen.targets.lower_bound(next.first); ++each) {
      if (targets.contains(*each + last.shift) && !targets.contains(*each + next.shift)) first = *each + 1;
    }
    shifts_[first] = next.shift;
  }
}

std::uint32_t SlotMap::operator()(std::uint32_t slot) const {
  return std::max<std::int64_t>(slot + std::prev(shifts_.upper_bound(slot))->second, 0);
}

}  // namespace bpftrim
