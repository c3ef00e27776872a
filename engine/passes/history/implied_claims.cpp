// Most of a certificate follows from the edits and a few claims, so a patch leaves it out:
//
//  1. A change of one run of lines has a cut at each end and none within. What it writes agrees where it is left, in
//  the
//     bits that are live there.
//  2. Where a renaming gives a value another register, the two agree from its definition on.
//  3. An agreement of a part, or of two different places, holds at the next cuts too, while the old code's place is
//  live
//     and is not written.
//  4. A fact or a held address holds at the cuts before too, back to where its places are written or tested.
//
// A cut that the patch lists has exactly the listed claims. These rules are part of the rewrite file's format: with
// other rules, stored steps would get other certificates. They need not be right, since the checker proves each claim.

#include "passes/history/implied_claims.h"

#include <algorithm>
#include <set>

#include "passes/vetoes.h"
#include "proof/step/safety.h"

namespace bpftrim {
namespace {

constexpr Position kLongestChange = 1024;

template <class Claim>
bool add_claim(std::vector<Claim>& claims, const Claim& claim) {
  if (std::ranges::count(claims, claim) > 0) return false;
  claims.push_back(claim);
  return true;
}

bool is_written(const Usage& usage, Place place) {
  return (usage.written & reg_bit(place.reg)) != 0 || (usage.stack_written & place.bytes()).any();
}

/// Finds what the rules imply at each cut. It goes on from a listed cut with the listed claims.
class Implication {
 public:
  Implication(const View& view, const std::vector<Edit>& edits, const Certificate& listed, bool renames)
      : view_(view), listed_(listed) {
    const std::optional<Change> change = renames ? std::nullopt : as_change(view, edits);
    if (change) cut_around(*change);
    if (change) agree_after(*change);
    for (const Edit& edit : edits) {
      if (!renames || edit.end != edit.begin + 1 || edit.replacement.size() != 1) continue;
      const Insn& insn = edit.replacement.front();
      const Insn& old = view[edit.begin];
      if (defines_destination(old) && defines_destination(insn) && old.dst != insn.dst)
        carry_forward(Agreement{insn.dst, old.dst, ~std::uint64_t{0}}, {edit.end}, true);
    }
    for (const auto& [at, cut] : listed) {
      if (cut.skipped || !view.typed().is_reachable(at)) continue;
      for (const Agreement& agreed : cut.registers) carry_forward(agreed, {at}, false);
      for (const StackTransfer& transfer : cut.transfers) carry_forward(transfer, {at}, false);
      for (const Fact& fact : cut.facts) carry_back(fact, at);
      for (const HeldAddress& held : cut.addresses) carry_back(held, at);
    }
    normalize(view, implied_);
  }

  [[nodiscard]] Certificate release() && { return std::move(implied_); }

 private:
  [[nodiscard]] bool is_cut(Position at) const {
    for (const Certificate* certificate : {&listed_, &bounds_}) {
      if (const auto found = certificate->find(at); found != certificate->end()) return !found->second.skipped;
    }
    return view_.block_at(at).body == at;
  }

  void cut_around(const Change& change) {
    if (change.begin > 0) bounds_[change.begin];
    for (Position at = change.begin + 1; at < change.end; ++at) {
      if (view_.block_at(at).body == at) bounds_[at].skipped = true;
    }
    if (view_[change.end - 1].falls_through() && view_[change.end].op != Op::Label) bounds_[change.end];
    implied_ = bounds_;
  }

  void agree_after(const Change& change) {
    RegSet registers = 0;
    StackSet stack;
    const auto add = [&](const Insn& insn, const Footprint& footprint) {
      registers |= writes(insn);
      if (insn.op == Op::Store && footprint.space == Space::Stack) stack |= footprint.place().bytes();
    };
    TypeState types = view_.typed().types_at(change.begin);
    for (const Insn& insn : change.replacement) {
      const Footprint footprint = footprint_of(insn, types, view_.typed().environment());
      add(insn, footprint);
      advance(types, insn, footprint, view_.typed().environment());
    }
    std::vector<Position> exits;
    for (Position at = change.begin; at < change.end; ++at) {
      add(view_[at], view_.typed().footprint(at));
      if (view_[at].has_target()) exits.push_back(view_.target_of(at).body);
    }
    if (view_[change.end - 1].falls_through()) exits.push_back(std::max(change.end, view_.block_at(change.end).body));
    for (const Position exit : exits) {
      if (is_cut(exit)) implied_[exit].stack |= stack & view_.liveness().before(exit).stack;
    }
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if ((registers & reg_bit(reg)) != 0) carry_forward(Agreement{reg, reg, 0}, exits, true);
    }
  }

  /// Says whether the claim goes on from the cut.
  bool imply(Agreement agreed, Position at) {
    const bool is_in_place = agreed.reg == agreed.source && agreed.addend == kNoReg;
    if (is_in_place) agreed.bits = view_.liveness().before(at).bits[agreed.source];
    return add_claim(implied_[at].registers, agreed) && (!is_in_place || ~agreed.bits != 0);
  }
  bool imply(const StackTransfer& transfer, Position at) { return add_claim(implied_[at].transfers, transfer); }
  bool imply(const Fact& fact, Position at) { return add_claim(implied_[at].facts, fact); }
  bool imply(const HeldAddress& held, Position at) { return add_claim(implied_[at].addresses, held); }

  static Place source_of(const Agreement& agreed) { return {agreed.source}; }
  static Place source_of(const StackTransfer& transfer) { return transfer.source; }
  static std::array<Place, 2> places_of(const HeldAddress& held) { return {Place{held.reg}, Place{held.reg}}; }
  static std::array<Place, 2> places_of(const Fact& fact) {
    return {fact.place, fact.kind == Fact::Kind::Offset ? fact.other : fact.place};
  }

  [[nodiscard]] bool is_live(Place place, Position at) const {
    const Live& live = view_.liveness().before(at);
    return place.is_register() ? live.has(place.reg) : (live.stack & place.bytes()).any();
  }

  /// The next cut after `at` in its block, or else the block's end.
  [[nodiscard]] Position end_of_stretch(Position at) const {
    Position end = view_.block_at(at).end;
    for (const Certificate* certificate : {&listed_, &bounds_}) {
      for (auto next = certificate->upper_bound(at); next != certificate->end() && next->first < end; ++next) {
        if (is_cut(next->first)) end = next->first;
      }
    }
    return end;
  }

  /// The last cut before `end` in the block of the line before it, or else the start of that block's body.
  [[nodiscard]] Position start_of_stretch(Position end) const {
    Position start = view_.block_at(end - 1).body;
    for (const Certificate* certificate : {&listed_, &bounds_}) {
      for (auto last = certificate->lower_bound(end); last != certificate->begin() && (--last)->first > start;) {
        if (is_cut(last->first)) start = last->first;
      }
    }
    return start;
  }

  /// With `arrives`, the claim is implied at the first points too, if they are cuts.
  template <class Claim>
  void carry_forward(const Claim& claim, std::vector<Position> pending, bool arrives) {
    if constexpr (std::is_same_v<Claim, Agreement>) {
      if (!arrives && claim == Agreement{claim.reg, claim.reg, ~std::uint64_t{0}}) return;
    }
    for (std::set<Position> seen; !pending.empty(); arrives = true) {
      const Position at = std::max(pending.back(), view_.block_at(pending.back()).body);
      pending.pop_back();
      if (arrives && (!is_live(source_of(claim), at) || !seen.insert(at).second)) continue;
      if (arrives && is_cut(at) && (!imply(claim, at) || listed_.contains(at))) continue;
      const Block& block = view_.block_at(at);
      const Position end = end_of_stretch(at);
      if (is_written(view_.typed().usage_of(at, end), source_of(claim))) continue;
      if (end < block.end) pending.push_back(end);
      for (const auto& successor : {block.next, block.taken}) {
        if (successor && end == block.end) pending.push_back(view_.graph()[*successor].body);
      }
    }
  }

  template <class Claim>
  void carry_back(const Claim& claim, Position cut) {
    std::set<Position> seen;
    for (std::vector<Position> pending{cut}; !pending.empty();) {
      const Position at = pending.back();
      pending.pop_back();
      std::vector<Position> ends{at};
      if (const Block& block = view_.block_at(at); at <= block.body) {
        ends.clear();
        for (const BlockId from : block.predecessors) {
          if (view_.graph()[from].rank) ends.push_back(view_.graph()[from].end);
        }
      }
      for (const Position end : ends) {
        const Position start = start_of_stretch(end);
        Usage usage = view_.typed().usage_of(start, end);
        if (view_[end - 1].op == Op::Branch) usage.written |= reads(view_[end - 1]);
        const auto is_touched = [&](Place place) { return is_written(usage, place); };
        if (start == 0 || std::ranges::any_of(places_of(claim), is_touched) || !seen.insert(start).second) continue;
        if (!is_cut(start) || (imply(claim, start) && !listed_.contains(start))) pending.push_back(start);
      }
    }
  }

  const View& view_;
  const Certificate& listed_;
  /// The cuts and skips of the first rule.
  Certificate bounds_;
  Certificate implied_;
};

/// The entry that stands for no entry.
Cut plain_cut(const View& view, Position at) { return {.skipped = at > 0 && view.block_at(at).body != at}; }

/// The cuts at which the two differ, as `wanted` has them.
Certificate differing_cuts(const View& view, const Certificate& wanted, const Certificate& given) {
  Certificate cuts;
  for (const auto& [at, cut] : given) {
    if (!wanted.contains(at)) cuts[at] = plain_cut(view, at);
  }
  for (const auto& [at, cut] : wanted) {
    if (const auto found = given.find(at); found == given.end() || found->second != cut) cuts[at] = cut;
  }
  return cuts;
}

Certificate completed(const View& view, const std::vector<Edit>& edits, const Certificate& listed, bool renames) {
  Certificate certificate = Implication(view, edits, listed, renames).release();
  for (const auto& [at, cut] : listed) certificate[at] = cut;
  normalize(view, certificate);
  return certificate;
}

}  // namespace

std::optional<Change> as_change(const View& view, const std::vector<Edit>& edits) {
  if (edits.empty()) return std::nullopt;
  Change change{edits.front().begin, edits.back().end};
  if (change.begin == change.end || change.end - change.begin > kLongestChange ||
      !view.typed().is_reachable(change.begin)) {
    return std::nullopt;
  }
  Position copied = change.begin;
  for (const Edit& edit : edits) {
    for (; copied < edit.begin; ++copied) change.replacement.push_back(view[copied]);
    std::ranges::copy(edit.replacement, std::back_inserter(change.replacement));
    copied = edit.end;
  }
  const CodeView lines = CodeView(view.code()).subspan(change.begin, change.end - change.begin);
  return is_substitution(lines, change.replacement) ? std::optional(std::move(change)) : std::nullopt;
}

void normalize(const View& view, Certificate& certificate) {
  for (auto& [at, cut] : certificate) {
    std::ranges::sort(cut.facts, {}, [](const Fact& f) { return std::tuple(f.kind, f.place, f.other, f.a, f.b); });
    std::ranges::sort(cut.registers, {}, [](const Agreement& a) { return std::tuple(a.reg, a.source, a.addend); });
    std::ranges::sort(cut.addresses, {}, &HeldAddress::reg);
    std::ranges::sort(cut.transfers, {}, &StackTransfer::place);
    if (cut.skipped) cut = {.skipped = true};
  }
  std::erase_if(certificate, [&](const auto& entry) {
    return entry.first < view.code().size() && entry.second == plain_cut(view, entry.first);
  });
}

Certificate with_implied_claims(const View& view, const Step& step, bool renames) {
  // The checker will say what is wrong with such a step.
  if (form_problem(view.typed(), step, {.isa = 4})) return step.certificate;
  return completed(view, step.edits, step.certificate, renames);
}

Certificate without_implied_claims(const View& view, const Step& step, bool renames) {
  // A cut need not be listed if its neighbours imply it. In a loop they may only imply each other.
  Certificate listed =
      differing_cuts(view, step.certificate, Implication(view, step.edits, step.certificate, renames).release());
  for (;;) {
    Certificate more = differing_cuts(view, step.certificate, completed(view, step.edits, listed, renames));
    if (more.empty()) return listed;
    listed.merge(more);
  }
}

}  // namespace bpftrim
