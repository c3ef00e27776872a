#include "passes/specialize/perfect_hash.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/random.h"

namespace bpftrim {
namespace {

using Sums = std::vector<std::uint64_t>;

std::size_t distinct(Sums sums) {
  std::ranges::sort(sums);
  return std::unique(sums.begin(), sums.end()) - sums.begin();
}

/// Adds the word that tells the most keys apart, until all are.
std::optional<Sums> choose_summands(const std::vector<std::vector<std::uint64_t>>& keys, PerfectHash& hash,
                                    Random& random) {
  Sums sums(keys.size());
  for (std::size_t apart = 1; apart < keys.size();) {
    const auto factor = hash.summands.empty() ? 1 : static_cast<std::int32_t>(random.word() >> 33 | 1);
    std::optional<std::size_t> chosen;
    Sums best;
    for (std::size_t word = 0; word < keys.front().size() && apart < keys.size(); ++word) {
      Sums tried = sums;
      for (std::size_t i = 0; i < keys.size(); ++i) tried[i] += keys[i][word] * factor;
      if (const std::size_t count = distinct(tried); count > apart) {
        apart = count;
        chosen = word;
        best = std::move(tried);
      }
    }
    if (!chosen) return std::nullopt;
    hash.summands.push_back({*chosen, factor});
    sums = std::move(best);
  }
  return sums;
}

bool place_directly(const Sums& sums, PerfectHash& hash) {
  std::vector<bool> taken(std::size_t{1} << hash.slot_bits);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const std::uint32_t slot = hash.slots[i] = sums[i] * hash.multiplier >> (64 - hash.slot_bits);
    if (taken[slot]) return false;
    taken[slot] = true;
  }
  return true;
}

/// The fullest bucket chooses first.
bool place_by_buckets(const Sums& sums, PerfectHash& hash) {
  const std::uint32_t slot_count = 1U << hash.slot_bits;
  std::vector<std::vector<std::uint32_t>> buckets(std::size_t{1} << hash.bucket_bits);
  for (std::uint32_t i = 0; i < sums.size(); ++i) {
    const std::uint64_t top = sums[i] * hash.multiplier >> (64 - hash.bucket_bits - hash.slot_bits);
    hash.slots[i] = top % slot_count;
    std::vector<std::uint32_t>& bucket = buckets[top >> hash.slot_bits];
    if (std::ranges::any_of(bucket, [&](std::uint32_t other) { return hash.slots[other] == hash.slots[i]; }))
      return false;
    bucket.push_back(i);
  }
  std::vector<std::uint32_t> order(buckets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::uint32_t bucket) { return buckets[bucket].size(); });

  hash.displacements.assign(buckets.size(), 0);
  std::vector<bool> taken(slot_count);
  for (const std::uint32_t bucket : order) {
    std::uint32_t shift = 0;
    const auto collides = [&](std::uint32_t key) { return taken[hash.slots[key] ^ shift]; };
    while (shift < slot_count && std::ranges::any_of(buckets[bucket], collides)) ++shift;
    if (shift == slot_count) return false;
    hash.displacements[bucket] = shift;
    for (const std::uint32_t key : buckets[bucket]) taken[hash.slots[key] ^= shift] = true;
  }
  return true;
}

}  // namespace

int slot_bits_for(std::size_t key_count) {
  if (key_count <= 1) return 0;
  // A multiplier fits n keys into s slots with a chance of about exp(-n * n / 2s).
  const std::size_t slots = key_count <= kMostDirectKeys ? key_count + key_count * key_count / 10 : key_count * 5 / 4;
  return std::bit_width(slots - 1);
}

std::optional<PerfectHash> find_perfect_hash(const std::vector<std::vector<std::uint64_t>>& keys) {
  Random random(1);
  PerfectHash hash{.slot_bits = slot_bits_for(keys.size()), .slots = std::vector<std::uint32_t>(keys.size())};
  const std::optional<Sums> sums = choose_summands(keys, hash, random);
  if (!sums || keys.size() > kMostHashedKeys) return std::nullopt;
  if (keys.size() == 1) return hash;
  const bool is_direct = keys.size() <= kMostDirectKeys;
  if (!is_direct) hash.bucket_bits = hash.slot_bits - 1;
  for (int tries = is_direct ? 20'000 : 50; tries > 0; --tries) {
    hash.multiplier = random.word() | 1;
    if (is_direct ? place_directly(*sums, hash) : place_by_buckets(*sums, hash)) return hash;
  }
  return std::nullopt;
}

}  // namespace bpftrim
