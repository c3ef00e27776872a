// Most of a function needs no execution. Where both versions have the same lines from a cut to the next ones, and those
// read nothing that may differ, they raise the same events and take the same way. What they write is then the same, and
// a claim about what they do not write still holds.

#include "proof/step/difference_flow.h"

#include <algorithm>
#include <array>

namespace bpftrim {
namespace {

/// Whether the claims of a cut follow from those of the cut before it, across lines that are the same in both versions.
bool are_kept(const Cut& claims, const Cut& earlier, const Usage& usage, const Differences& differing) {
  const auto stays = [&](Place place) {
    return (usage.written & reg_bit(place.reg)) == 0 && (usage.stack_written & place.bytes()).none();
  };
  const auto all_kept = [](const auto& now, const auto& then, auto is_untouched) {
    return std::ranges::all_of(now,
                               [&](const auto& each) { return std::ranges::count(then, each) && is_untouched(each); });
  };
  return (claims.stack & differing.stack).none() &&
         all_kept(claims.facts, earlier.facts,
                  [&](const Fact& fact) {
                    // An entry also rests on its map and its whole key.
                    return fact.kind != Fact::Kind::Entry && stays(fact.place) &&
                           (fact.kind < Fact::Kind::Offset || stays(fact.other));
                  }) &&
         all_kept(claims.addresses, earlier.addresses, [&](const HeldAddress& held) { return stays({held.reg}); }) &&
         all_kept(claims.transfers, earlier.transfers,
                  [&](const StackTransfer& transfer) { return stays(transfer.place) && stays(transfer.source); }) &&
         all_kept(claims.registers, earlier.registers, [&](const Agreement& agreed) {
           return (usage.written & (reg_bit(agreed.reg) | reg_bit(agreed.source) | reg_bit(agreed.addend))) == 0;
         });
}

}  // namespace

void DifferenceFlow::enter() {
  mark_touched_blocks();
  reach(0, {});
}

std::optional<Position> DifferenceFlow::next_to_execute() {
  while (!reached_.empty()) {
    const Position cut = reached_.back();
    reached_.pop_back();
    if (!passes_unchanged(cut)) pending_.insert(cut);
  }
  if (pending_.empty()) return std::nullopt;
  return pending_.extract(pending_.begin()).value();
}

const Cut& DifferenceFlow::claims_at(Position cut) const {
  static const Cut none;
  const auto found = step_.certificate.find(cut);
  return found == step_.certificate.end() ? none : found->second;
}

std::optional<Differences>& DifferenceFlow::differences_at(Position cut) {
  const BlockId id = graph_.block_at(cut);
  return id < at_blocks_.size() && graph_[id].body == cut ? at_blocks_[id] : elsewhere_[cut];
}

void DifferenceFlow::reach(Position cut, const Differences& more) {
  std::optional<Differences>& known = differences_at(cut);
  if (known && (more.registers & ~known->registers) == 0 && (more.stack & ~known->stack).none()) return;
  known = known ? Differences{static_cast<RegSet>(known->registers | more.registers), known->stack | more.stack} : more;
  reached_.push_back(cut);
}

void DifferenceFlow::mark_touched_blocks() {
  at_blocks_.resize(graph_.blocks().size());
  is_touched_.resize(graph_.blocks().size());
  const Position last = before_.code().size() - 1;
  for (const auto& [position, cut] : step_.certificate) is_touched_[graph_.block_at(position)] = true;
  for (const Edit& edit : step_.edits) {
    for (Position at = edit.begin; at < std::max(edit.end, edit.begin + 1); ++at)
      is_touched_[graph_.block_at(std::min(at, last))] = true;
  }
}

std::optional<Position> DifferenceFlow::first_cut_of(BlockId id) const {
  const Block& block = graph_[id];
  if (block.body == block.end) return std::nullopt;
  if (!is_touched_[id]) return block.body;
  const bool has_own_label =
      block.begin < block.body && (alignment_.is_cut(block.begin) || alignment_.is_edited(block.begin, block.body));
  return !has_own_label && alignment_.is_cut(block.body) ? std::optional(block.body) : std::nullopt;
}

bool DifferenceFlow::passes_unchanged(Position cut) {
  const BlockId id = graph_.block_at(cut);
  const Block& block = graph_[id];
  if (cut < block.body || !block.rank) return false;
  Position end = block.end;
  if (is_touched_[id]) {
    const auto listed = std::find_if(step_.certificate.upper_bound(cut), step_.certificate.end(),
                                     [&](const auto& each) { return each.first >= end || !each.second.skipped; });
    if (listed != step_.certificate.end()) end = std::min(end, listed->first);
    if (alignment_.is_edited(cut, end)) return false;
  }
  std::array<std::optional<Position>, 2> next{end};
  bool has_claims = is_touched_[id];
  if (end == block.end) {
    next = {};
    for (std::size_t i = 0; const auto& successor : {block.next, block.taken}) {
      if (!successor) continue;
      next[i] = first_cut_of(*successor);
      if (!next[i++]) return false;
      has_claims |= is_touched_[*successor];
    }
  }
  Differences differing = differences_at(cut).value();
  if ((has_claims || !differing.is_empty()) && !carries_over(cut, end, next, differing)) return false;
  for (const std::optional<Position>& each : next) {
    if (each) reach(*each, differing);
  }
  return true;
}

bool DifferenceFlow::carries_over(Position cut, Position end, std::span<const std::optional<Position>> next,
                                  Differences& differing) const {
  const Cut& claims = claims_at(cut);
  for (const Agreement& agreed : claims.registers) {
    differing.registers |= reg_bit(agreed.reg);
    if (agreed == Agreement{agreed.reg, agreed.reg, ~std::uint64_t{0}}) differing.registers &= ~reg_bit(agreed.reg);
  }
  for (const StackTransfer& transfer : claims.transfers) differing.stack |= transfer.place.bytes();
  const Usage usage = before_.usage_of(cut, end);
  if ((usage.read & differing.registers) != 0 || (usage.stack_read & differing.stack).any()) return false;
  differing = {static_cast<RegSet>(differing.registers & ~usage.written), differing.stack & ~usage.stack_written};
  return std::ranges::all_of(next, [&](const std::optional<Position>& each) {
    return !each || !step_.certificate.contains(*each) || are_kept(claims_at(*each), claims, usage, differing);
  });
}

}  // namespace bpftrim
