#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

namespace bpftrim {

/// Tells, whenever a wait for a guest begins, the time by which it must end. Without one, only the usual limits hold.
using Patience = std::function<std::chrono::steady_clock::time_point()>;

/// `limit`, or the whole seconds that `patience` leaves if those are fewer.
inline std::chrono::seconds shortened(std::chrono::seconds limit, const Patience& patience) {
  if (!patience) return limit;
  const auto left = std::chrono::floor<std::chrono::seconds>(patience() - std::chrono::steady_clock::now());
  return std::clamp(left, std::chrono::seconds::zero(), limit);
}

}  // namespace bpftrim
