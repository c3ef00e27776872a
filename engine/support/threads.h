#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <thread>

namespace bpftrim {

/// Calls `task(index, thread)` for each index below `count`, in order of index, on up to `threads` threads. If a task
/// throws, no further task starts, and the exception is thrown here.
void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t, std::size_t)>& task);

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
