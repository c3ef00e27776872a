#include "driver/optimize/shard.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kMaxShards = 1024;

}  // namespace

Shard parse_shard(std::string_view text) {
  Scanner in(text);
  const auto index = in.accept_numbered("");
  const auto count = in.accept_numbered("/");
  if (!index || !count || !in.done() || *index < 1 || *index > *count || *count > kMaxShards)
    Scanner(text).fail("I/N with I from 1 to N and N up to 1024, such as 2/4");
  return {static_cast<int>(*index), static_cast<int>(*count)};
}

Division divide(const std::vector<int>& sizes, int shards) {
  Division division{std::vector<std::vector<std::size_t>>(shards)};
  const std::int64_t total = std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
  if (total == 0) return division;
  std::vector<std::size_t> largest_first(sizes.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{}, [&](std::size_t function) { return sizes[function]; });

  std::vector<std::int64_t> loads(shards);
  std::vector<std::int64_t> copies(sizes.size());
  const auto give_to_idlest = [&](std::size_t function) {
    const auto idlest = std::ranges::min_element(loads);
    *idlest += sizes[function];
    division.shares[idlest - loads.begin()].push_back(function);
    ++copies[function];
  };
  // A function gets a shard for each even share that it fills. These are at most all shards, and are given out first.
  for (const std::size_t function : largest_first) {
    do {
      give_to_idlest(function);
    } while ((copies[function] + 1) * total <= std::int64_t{sizes[function]} * shards);
  }
  while (std::ranges::min(loads) == 0) {
    give_to_idlest(std::ranges::max(largest_first, {}, [&](std::size_t function) {
      return 1.0 * sizes[function] / static_cast<double>(copies[function] + 1);
    }));
  }
  const std::int64_t heaviest = std::ranges::max(loads);
  division.speedup = static_cast<int>((2 * total + heaviest) / (2 * heaviest));
  return division;
}

}  // namespace bpftrim
