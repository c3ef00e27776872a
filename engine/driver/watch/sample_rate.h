#pragma once

#include <algorithm>
#include <cstdint>

namespace bpftrim {

/// The gate of one sampler. It aims at a fixed number of samples in a period, whatever the traffic, and stays closed
/// for 1, 3, 7 and then 15 periods after samples that brought no news. Times are in seconds.
class SampleRate {
 public:
  static constexpr std::uint32_t kSamplesInAPeriod = 2048;

  explicit SampleRate(double period) : period_(period) {}

  /// In units of 2^-32.
  [[nodiscard]] std::uint32_t gate(double now) const {
    return now < closed_until_ ? 0 : static_cast<std::uint32_t>(share_ * 0x1p32);
  }

  /// What passed while the gate was open.
  void note_lookups(std::uint64_t lookups, double seconds) {
    if (lookups == 0 || seconds <= 0) return;
    const double in_a_period = static_cast<double>(lookups) / seconds * period_;
    share_ = std::clamp(kSamplesInAPeriod / in_a_period, kSmallestShare, kLargestShare);
  }

  void note_no_news(double now) {
    calm_ = std::min(calm_ + 1, kCalmest);
    // Cycles do not keep time exactly, and the gate opens in one.
    closed_until_ = now + period_ * ((1 << calm_) - 1.5);
  }

  void note_news() {
    calm_ = 0;
    closed_until_ = 0;
  }

 private:
  /// This bounds the cost of a surge that follows a quiet time.
  static constexpr double kLargestShare = 0.25;
  static constexpr double kSmallestShare = 0x1p-24;
  static constexpr int kCalmest = 4;

  double period_;
  double share_ = 1.0 / 64;
  int calm_ = 0;
  double closed_until_ = 0;
};

}  // namespace bpftrim
