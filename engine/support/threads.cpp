#include "support/threads.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <vector>

namespace bpftrim {

void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t, std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t thread) {
    try {
      for (std::size_t index = next++; index < count; index = next++) task(index, thread);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t thread = 1; thread < std::min(threads, count); ++thread)
    helpers.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (std::future<void>& helper : helpers) helper.get();
}

Alarm::Alarm(std::chrono::steady_clock::time_point when, std::function<bool()> poll) {
  using Clock = std::chrono::steady_clock;
  if (poll() || Clock::now() >= when) {
    source_.request_stop();
    return;
  }
  thread_ = std::jthread([this, when, poll = std::move(poll)](const std::stop_token& dismissed) {
    constexpr std::chrono::milliseconds kPeriod(50);
    std::mutex mutex;
    std::condition_variable_any wakeup;
    std::unique_lock lock(mutex);
    while (!dismissed.stop_requested() && Clock::now() < when && !poll()) {
      wakeup.wait_until(lock, dismissed, std::min(when, Clock::now() + kPeriod), [] { return false; });
    }
    source_.request_stop();
  });
}

}  // namespace bpftrim
