#pragma once

#include <cstdint>

namespace bpftrim {

/// SplitMix64. Unlike the standard engines it costs nothing to seed, and a search seeds one for every window.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t word() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
  }
  /// Less than `bound`, which is below 2^32.
  std::size_t below(std::size_t bound) { return (word() >> 32) * bound >> 32; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }
  /// Above 0, and at most 1.
  double fraction() { return static_cast<double>((word() >> 11) + 1) * 0x1p-53; }

  template <class Choices>
  const auto& pick(const Choices& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace bpftrim
