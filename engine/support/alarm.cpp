#include "support/alarm.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace bpftrim {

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
