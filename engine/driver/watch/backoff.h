#pragma once

#include <algorithm>

namespace bpftrim {

/// Rests that double with each failure, from 2 periods to 256. Times are in seconds.
class Backoff {
 public:
  /// Starts a rest, and returns its length.
  double fail(double now, double period) {
    level_ = std::min(level_ + 1, kHighestLevel);
    const double length = period * (1 << level_);
    until_ = now + length;
    return length;
  }
  /// Halves the next rest.
  void succeed() { level_ = std::max(level_ - 1, 0); }
  [[nodiscard]] bool rests(double now) const { return now < until_; }

 private:
  static constexpr int kHighestLevel = 8;

  int level_ = 0;
  double until_ = 0;
};

}  // namespace bpftrim
