#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>

namespace bpftrim {

/// Asks a search to stop at a given time, or as soon as `poll` returns true. It polls many times a second, from a
/// thread of its own, for as long as it lives.
class Alarm {
 public:
  Alarm(std::chrono::steady_clock::time_point when, std::function<bool()> poll);

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread thread_;
};

}  // namespace bpftrim
