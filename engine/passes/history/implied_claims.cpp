// Most of a certificate follows from the edits and a few claims, so a patch leaves it out:
//
//  1. A change of one run of lines has the cuts and claims of `claims_after`: a cut at each end, and what the lines
//     write agrees from there on. That is in the bits that are live, or in all bits if the others would travel far.
//  2. What agrees only in part at a listed cut goes on agreeing in the same way, and so does what is computed from it.
//  3. Where a renaming gives a value another register, the two agree from its definition on. An agreement of two
//     different places holds at the next cuts too, while the old code's place is live and is not written.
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

bool is_in_place(const Agreement& agreed) { return agreed.reg == agreed.source && agreed.addend == kNoReg; }

bool is_written(const Usage& usage, Place place) {
  return (usage.written & reg_bit(place.reg)) != 0 || (usage.stack_written & place.bytes()).any();
}

/// Finds what the rules imply at each cut. It goes on from a listed cut with the listed claims.
class Implication {
 public:
  Implication(const View& view, const std::vector<Edit>& edits, const Certificate& listed, bool renames)
      : view_(view), listed_(listed) {
    const std::optional<Change> change = renames ? std::nullopt : as_change(view, edits);
    if (change) implied_ = claims_after(view, {change->begin, change->end, change->replacement});
    spread_partial_agreements();
    for (const Edit& edit : edits) {
      if (!renames || edit.end != edit.begin + 1 || edit.replacement.size() != 1) continue;
      const Insn& insn = edit.replacement.front();
      const Insn& old = view[edit.begin];
      if (defines_destination(old) && defines_destination(insn) && old.dst != insn.dst)
        carry_forward(Agreement{insn.dst, old.dst, ~std::uint64_t{0}}, {edit.end}, true);
    }
    for (const auto& [at, cut] : listed) {
      if (cut.skipped || !view.typed().is_reachable(at)) continue;
      for (const Agreement& agreed : cut.registers) {
        if (!is_in_place(agreed)) carry_forward(agreed, {at}, false);
      }
      for (const StackTransfer& transfer : cut.transfers) carry_forward(transfer, {at}, false);
      for (const Fact& fact : cut.facts) carry_back(fact, at);
      for (const HeldAddress& held : cut.addresses) carry_back(held, at);
    }
    normalize(view, implied_);
  }

  [[nodiscard]] Certificate release() && { return std::move(implied_); }

 private:
  [[nodiscard]] bool is_cut(Position at) const {
    for (const Certificate* certificate : {&listed_, &implied_}) {
      if (const auto found = certificate->find(at); found != certificate->end()) return !found->second.skipped;
    }
    return view_.block_at(at).body == at;
  }

  void spread_partial_agreements() {
    std::map<Position, Taint> taints;
    Certificate spread;
    for (const auto& [at, cut] : listed_) {
      spread[at].skipped = cut.skipped;
      for (const Agreement& agreed : cut.registers) {
        if (is_in_place(agreed) && ~agreed.bits != 0) taints[at].registers |= reg_bit(agreed.reg);
      }
    }
    if (taints.empty()) return;
    for (const auto& [at, cut] : implied_) spread.try_emplace(at, Cut{.skipped = cut.skipped});
    claim_agreement(view_, taints, spread);
    for (const auto& [at, cut] : spread) {
      if (listed_.contains(at)) continue;
      implied_[at].stack |= cut.stack;
      for (const Agreement& agreed : cut.registers) imply(agreed, at);
    }
  }

  /// Each says whether the claim is new there.
  bool imply(const Agreement& agreed, Position at) { return add_claim(implied_[at].registers, agreed); }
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
    for (const Certificate* certificate : {&listed_, &implied_}) {
      for (auto next = certificate->upper_bound(at); next != certificate->end() && next->first < end; ++next) {
        if (is_cut(next->first)) end = next->first;
      }
    }
    return end;
  }

  /// The last cut before `end` in the block of the line before it, or else the start of that block's body.
  [[nodiscard]] Position start_of_stretch(Position end) const {
    Position start = view_.block_at(end - 1).body;
    for (const Certificate* certificate : {&listed_, &implied_}) {
      for (auto last = certificate->lower_bound(end); last != certificate->begin() && (--last)->first > start;) {
        if (is_cut(last->first)) start = last->first;
      }
    }
    return start;
  }

  /// With `arrives`, the claim is implied at the first points too, if they are cuts.
  template <class Claim>
  void carry_forward(const Claim& claim, std::vector<Position> pending, bool arrives) {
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
  // Skips are not implied, and facts only by those at the next cuts. The rest is listed from the start of the function
  // on, since each cut may imply many later ones.
  constexpr int kMostSingleRounds = 12;
  const Certificate& wanted = step.certificate;
  const Certificate near = Implication(view, step.edits, wanted, renames).release();
  Certificate listed;
  for (const auto& [at, cut] : differing_cuts(view, wanted, near)) {
    const Cut given = near.contains(at) ? near.at(at) : Cut{};
    if (cut.skipped || cut.facts != given.facts || cut.addresses != given.addresses) listed[at] = cut;
  }
  const auto order_of = [&](const auto& entry) { return std::pair(view.block_at(entry.first).rank, entry.first); };
  for (int round = 0;; ++round) {
    Certificate more = differing_cuts(view, wanted, completed(view, step.edits, listed, renames));
    if (more.empty()) return listed;
    if (round < kMostSingleRounds) more = {*std::ranges::min_element(more, {}, order_of)};
    listed.merge(more);
  }
}

}  // namespace bpftrim
