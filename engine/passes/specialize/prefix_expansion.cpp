#include <algorithm>

#include "passes/specialize/planner.h"

namespace bpftrim {
namespace {

using Groups = std::vector<Lookups::Group>;
constexpr int kMostMissingBits = 20;

/// A way to merge the first groups: where each run of them starts, and at most how many entries that makes.
struct Merging {
  std::vector<std::size_t> starts;
  std::uint64_t entries = 0;
};

/// For each number of groups, the smallest merging of so many with one run more than in `before`.
std::vector<std::optional<Merging>> with_another_run(const Groups& groups,
                                                     const std::vector<std::optional<Merging>>& before) {
  std::vector<std::optional<Merging>> best(before.size());
  for (std::size_t start = 0; start < groups.size(); ++start) {
    if (!before[start]) continue;
    Merging merging = *before[start];
    merging.starts.push_back(start);
    for (std::size_t last = start; last < groups.size(); ++last) {
      const int missing = count_bits(groups[start].mask) - count_bits(groups[last].mask);
      if (missing > kMostMissingBits) break;
      merging.entries += std::uint64_t{groups[last].entries.size()} << missing;
      if (!best[last + 1] || merging.entries < best[last + 1]->entries) best[last + 1] = merging;
    }
  }
  return best;
}

/// Longer prefixes must have been added first.
void add_expanded(Lookups::Group& merged, const Lookups::Group& group) {
  const int begin = count_bits(group.mask);
  const int missing = count_bits(merged.mask) - begin;
  for (const auto& [prefix, value] : group.entries) {
    for (std::uint32_t rest = 0; rest >> missing == 0; ++rest) {
      Bytes key = prefix;
      for (int i = 0; i < missing; ++i) key[(begin + i) / 8] |= (rest >> i & 1) << (7 - (begin + i) % 8);
      merged.entries.try_emplace(std::move(key), value);
    }
  }
}

}  // namespace

std::optional<Groups> expand_prefixes(const Groups& groups, std::size_t most_groups, std::size_t most_entries) {
  std::vector<std::optional<Merging>> best(groups.size() + 1);
  best[0] = Merging{};
  for (std::size_t runs = 0; !best.back() || best.back()->entries > most_entries; ++runs) {
    if (runs == most_groups) return std::nullopt;
    best = with_another_run(groups, best);
  }
  Groups merged;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (std::ranges::count(best.back()->starts, index) > 0) merged.push_back({groups[index].mask});
    add_expanded(merged.back(), groups[index]);
  }
  return merged;
}

}  // namespace bpftrim
