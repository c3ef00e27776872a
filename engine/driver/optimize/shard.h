#pragma once

#include <string_view>
#include <vector>

namespace bpftrim {

/// One of several runs that divide a search between them without talking to each other.
struct Shard {
  /// From 1 to `count`.
  int index = 1;
  int count = 1;
};

/// Reads "2/4". Throws InputError.
Shard parse_shard(std::string_view text);

/// Who searches what.
struct Division {
  /// For each shard, the positions in `sizes` of its functions. A function that is large enough for several shards is
  /// in each of them.
  std::vector<std::vector<std::size_t>> shares;
  /// How many times longer one machine would take to give every function the same time, rounded.
  int speedup = 1;
};

/// Depends on nothing but its arguments, so every shard arrives at the same division.
Division divide(const std::vector<int>& sizes, int shards);

}  // namespace bpftrim
