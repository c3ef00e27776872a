#include "driver/explain/hot_spots.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "driver/explain/source_loops.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

using SpotKind = HotSpot::Kind;

/// Adds up what lies on one source line, or without one, at one instruction.
class SpotSums {
 public:
  explicit SpotSums(SpotKind kind) : kind_(kind) {}

  void add(const SourcePlace& place, std::uint64_t instructions, std::uint64_t events) {
    const auto key = place.has_source() ? Key(place.file, place.line, true) : Key(place.function, place.slot, false);
    auto& [spot, heaviest] = sums_[key];
    // A line that is inlined in several places is shown in the costliest.
    if (instructions > heaviest) spot.place = place;
    heaviest = std::max(heaviest, instructions);
    spot.kind = kind_;
    spot.instructions += instructions;
    spot.events += events;
  }

  /// The copies of an unrolled branch can each double the same work, so their sum is cut off at `total`.
  void move_to(std::vector<HotSpot>& spots, std::uint64_t total) {
    for (auto& [key, sum] : sums_) {
      sum.first.instructions = std::min(sum.first.instructions, total);
      spots.push_back(std::move(sum.first));
    }
  }

 private:
  using Key = std::tuple<std::string, std::uint32_t, bool>;

  SpotKind kind_;
  std::map<Key, std::pair<HotSpot, std::uint64_t>> sums_;
};

/// The work on each instruction, with that in the static functions that it calls. A kernel does not tell which call
/// led to a visit, so the calls of a function share its work by their own visits.
class InclusiveWork {
 public:
  InclusiveWork(const SourceIndex& index, std::span<const InstructionWork> work) : index_(index) {
    for (const InstructionWork& each : work) {
      by_function_[each.place.function][each.place.slot] = &each;
      if (const auto callee = callee_of(each)) calls_[*callee] += each.visits - each.prunes;
    }
  }

  [[nodiscard]] const auto& functions() const { return by_function_; }

  [[nodiscard]] const InstructionWork* own(CodePlace place) const {
    const auto& slots = by_function_.at(place.function);
    return slots.contains(place.slot) ? slots.at(place.slot) : nullptr;
  }

  std::uint64_t at(CodePlace place) {
    const InstructionWork* work = own(place);
    if (work == nullptr) return 0;
    const auto callee = callee_of(*work);
    if (!callee || calls_.at(*callee) == 0) return work->visits;
    return work->visits + in_function(*callee) * (work->visits - work->prunes) / calls_.at(*callee);
  }

 private:
  [[nodiscard]] std::optional<std::size_t> callee_of(const InstructionWork& work) const {
    const Reference* reference = index_.reference_at(work.place);
    if (reference == nullptr || index_.insn_at(work.place)->op != Op::Call) return std::nullopt;
    return reference->static_function;
  }

  std::uint64_t in_function(std::size_t function) {
    // The entry is made first, so that recursion, which no verifier allows, ends here too.
    const auto [entry, is_new] = totals_.try_emplace(function, 0);
    if (!is_new || !by_function_.contains(function)) return entry->second;
    std::uint64_t total = 0;
    for (const auto& [slot, work] : by_function_.at(function)) total += at(work->place);
    return entry->second = total;
  }

  const SourceIndex& index_;
  std::map<std::size_t, std::map<std::uint32_t, const InstructionWork*>> by_function_;
  std::map<std::size_t, std::uint64_t> calls_;
  std::map<std::size_t, std::uint64_t> totals_;
};

void add_loops(const SourceIndex& index, InclusiveWork& work, std::size_t function, SpotSums& sums) {
  const std::vector<SourceLoop> loops = source_loops(index, function);
  for (const SourceLoop& loop : loops) {
    std::uint64_t instructions = 0;
    for (const std::uint32_t slot : loop.slots) instructions += work.at({function, slot});
    const InstructionWork* head = work.own({function, loop.head});
    if (instructions != 0) sums.add(loop.place, instructions, head == nullptr ? 0 : head->visits);
  }
}

/// Pairs the spots and the base's that are still single and have the same key, in the order of their places.
template <class KeyOf>
void pair_spots(std::vector<HotSpot*>& spots, std::vector<const HotSpot*>& base, KeyOf key_of) {
  std::multimap<decltype(key_of(HotSpot())), const HotSpot*> singles;
  for (const HotSpot* spot : base) singles.emplace(key_of(*spot), spot);
  std::set<const HotSpot*> taken;
  std::erase_if(spots, [&](HotSpot* spot) {
    const auto [first, end] = singles.equal_range(key_of(*spot));
    if (first == end) return false;
    spot->base_instructions = first->second->instructions;
    taken.insert(first->second);
    singles.erase(first);
    return true;
  });
  std::erase_if(base, [&](const HotSpot* spot) { return taken.contains(spot); });
}

template <class Spots>
auto comparable_spots(Spots& spots, SpotKind kind) {
  std::vector<decltype(spots.data())> chosen;
  for (auto& spot : spots) {
    if (spot.kind == kind && (spot.place.has_source() || kind == SpotKind::Function || kind == SpotKind::Loop))
      chosen.push_back(&spot);
  }
  std::ranges::sort(chosen, {}, [](const HotSpot* spot) { return std::pair(spot->place.line, spot->place.slot); });
  return chosen;
}

std::string file_name_of(const HotSpot& spot) { return std::filesystem::path(spot.place.file).filename().string(); }

}  // namespace

std::vector<HotSpot> find_hot_spots(const SourceIndex& index, std::span<const InstructionWork> work) {
  SpotSums lines(SpotKind::Line);
  SpotSums branches(SpotKind::Branch);
  SpotSums loops(SpotKind::Loop);
  std::uint64_t total = 0;
  for (const InstructionWork& each : work) {
    const SourcePlace place = index.source_of(each.place);
    lines.add(place, each.visits, each.prunes);
    // A way that is pruned or exits at once doubles nothing worth naming.
    if (each.fork_visits > 2 * each.forks) branches.add(place, each.fork_visits, each.forks);
    total += each.visits;
  }
  std::vector<HotSpot> spots;
  InclusiveWork inclusive(index, work);
  for (const auto& [function, slots] : inclusive.functions()) {
    add_loops(index, inclusive, function, loops);
    HotSpot& spot = spots.emplace_back(HotSpot{.kind = SpotKind::Function, .place = index.source_of({function, 0})});
    for (const auto& [slot, each] : slots) {
      spot.instructions += each->visits;
      spot.events += each->prunes;
    }
  }
  for (SpotSums* sums : {&loops, &branches, &lines}) sums->move_to(spots, total);
  std::ranges::stable_sort(spots, [](const HotSpot& a, const HotSpot& b) {
    return std::tie(a.kind, b.instructions) < std::tie(b.kind, a.instructions);
  });
  return spots;
}

void compare_hot_spots(std::vector<HotSpot>& spots, const std::vector<HotSpot>& base) {
  const auto by_function = [](const HotSpot& spot) { return spot.place.function; };
  const auto by_text = [](const HotSpot& spot) {
    return std::pair(file_name_of(spot), std::string(trim(spot.place.text)));
  };
  const auto by_line = [](const HotSpot& spot) { return std::pair(file_name_of(spot), spot.place.line); };
  for (const SpotKind kind : {SpotKind::Loop, SpotKind::Branch, SpotKind::Line, SpotKind::Function}) {
    auto now = comparable_spots(spots, kind);
    auto before = comparable_spots(base, kind);
    // A base without -g tells nothing about lines.
    if (before.empty() && std::ranges::none_of(base, [](const HotSpot& spot) { return spot.place.has_source(); }))
      continue;
    if (kind == SpotKind::Function) pair_spots(now, before, by_function);
    // First what has the same text, wherever it has moved, and then what was edited in its place.
    pair_spots(now, before, by_text);
    pair_spots(now, before, [&](const HotSpot& spot) { return std::pair(by_line(spot), by_function(spot)); });
    if (kind == SpotKind::Loop) pair_spots(now, before, by_function);
    for (HotSpot* spot : now) spot->base_instructions = 0;
  }
}

std::vector<HotSpot> top_hot_spots(std::vector<HotSpot> spots, std::size_t count, bool by_growth) {
  if (std::ranges::count(spots, SpotKind::Function, &HotSpot::kind) == 1) spots.pop_back();
  if (by_growth) {
    std::erase_if(spots, [](const HotSpot& spot) { return spot.growth() <= 0; });
    std::ranges::stable_sort(spots, {}, [](const HotSpot& spot) { return std::pair(spot.kind, -spot.growth()); });
  }
  std::map<SpotKind, std::size_t> seen;
  std::vector<HotSpot> top;
  for (HotSpot& spot : spots) {
    if (++seen[spot.kind] <= count) top.push_back(std::move(spot));
  }
  return top;
}

}  // namespace bpftrim
