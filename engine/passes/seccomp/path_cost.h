#pragma once

#include <map>

#include "proof/seccomp/semantics.h"

namespace bpftrim {

struct WeightedCall {
  std::uint32_t arch = 0;
  std::uint32_t number = 0;
  std::uint64_t weight = 0;

  [[nodiscard]] SeccompCall words() const { return {number, arch}; }
};
/// The calls that a process is expected to make. The weights add up to less than 2^42.
using CallMix = std::vector<WeightedCall>;

/// What it costs to enter and leave a filter, in instructions: the kernel's prologue, its loop, and an indirect call.
constexpr std::uint32_t kFilterOverhead = 16;

/// The model of time. A call's path is the longest that any arguments could take through each filter, plus the overhead
/// of each. It holds one entry for each call of a mix, and whole numbers only, so that all machines agree.
class PathCost {
 public:
  /// Of no filter.
  explicit PathCost(const CallMix& mix);
  PathCost(const CallMix& mix, const Filter& filter);

  /// Stacks other filters on these.
  PathCost& operator+=(const PathCost& other);

  /// The sum of the paths by their weights. With the cache, the calls that it answers are free.
  [[nodiscard]] std::uint64_t total(bool with_cache) const;
  [[nodiscard]] double mean(bool with_cache) const;
  [[nodiscard]] std::uint32_t longest() const;
  [[nodiscard]] std::size_t cached_calls(std::uint32_t arch) const;
  /// On a kernel with the cache or on one without.
  [[nodiscard]] bool is_slower_than(const PathCost& other) const;

 private:
  struct Path {
    WeightedCall call;
    std::uint32_t length = 0;
    bool is_cached = true;
  };
  std::vector<Path> paths_;
};

struct CallFrequencies {
  /// By architecture and number.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> counts;
  /// The names that are no call of their architecture, or too new to be known.
  std::vector<std::string> unknown;
};

/// Reads the table of `strace -c`, or lines that each hold a call's name or number and a count. The calls are those
/// of `arch`. Throws InputError, with `name` and the line, for anything else.
CallFrequencies parse_frequencies(std::string_view text, const std::string& name, std::uint32_t arch);

/// The counted calls, and the first 512 numbers of each architecture alike, those of the first far ahead. Beside
/// counted calls, these others weigh a thousandth together.
CallMix call_mix(const std::vector<std::uint32_t>& archs, const CallFrequencies& frequencies);

}  // namespace bpftrim
