#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace bpftrim {

/// A hash under which no two of some keys collide. A key is a list of numbers, its words.
///
///   product = (sum of word * factor, over the summands) * multiplier
///   slot    = the top `slot_bits` of the product
///
/// With `bucket_bits`, the top bits choose a displacement instead, and the slot is that XOR the bits below them.
struct PerfectHash {
  struct Summand {
    std::size_t word = 0;
    /// 1 for the first.
    std::int32_t factor = 1;
  };

  /// As few words as tell the keys apart. None for a single key.
  std::vector<Summand> summands;
  std::uint64_t multiplier = 0;
  int slot_bits = 0;
  int bucket_bits = 0;
  std::vector<std::uint16_t> displacements;
  /// Of each key.
  std::vector<std::uint32_t> slots;
};

/// So many keys need no displacements.
constexpr std::size_t kMostDirectKeys = 96;
constexpr std::size_t kMostHashedKeys = 1 << 15;

int slot_bits_for(std::size_t key_count);

/// The keys must differ. The search is seeded, and can fail.
std::optional<PerfectHash> find_perfect_hash(const std::vector<std::vector<std::uint64_t>>& keys);

}  // namespace bpftrim
