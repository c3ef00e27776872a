#include <fmt/core.h>

#include <cmath>
#include <csignal>

#include "driver/watch/commands.h"
#include "driver/watch/live/calls.h"

namespace bpftrim {
namespace {

constexpr double kShortestPeriod = 0.01;

/// From now on, the signals that ask to end wait for `pause`, so that none ends a cycle halfway.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&signals_, signal);  // As under nohup.
    }
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  /// Waits 10 ms, and returns false if one has come.
  [[nodiscard]] bool pause() const {
    constexpr timespec kPause{.tv_nsec = 10'000'000};
    return sigtimedwait(&signals_, nullptr, &kPause) < 0;
  }

 private:
  sigset_t signals_{};
};

}  // namespace

bool watch_program(const WatchRequest& request, const std::function<void(const CycleReport&)>& on_cycle) {
  const WatchOptions& options = request.options;
  if (options.period < kShortestPeriod) throw InputError(fmt::format("--period: the shortest is {}", kShortestPeriod));
  std::vector<Input> inputs = read_inputs(request.objects);
  if (request.detach) return clear_placement(inputs, options.target);

  const StopSignals signals;
  Watcher watcher(std::move(inputs), options);
  const Descriptor statistics(request.stats ? succeeded(bpf_enable_stats(BPF_STATS_RUN_TIME), "turn statistics on")
                                            : -1);
  const auto start = std::chrono::steady_clock::now();
  for (unsigned cycles = 0;
       cycles != request.cycles && seconds_from(start) < request.duration.value_or(HUGE_VAL) && signals.pause();) {
    // The original is timed for a period first.
    if ((request.stats && seconds_from(start) < options.period) || !watcher.is_due()) continue;
    on_cycle(watcher.cycle());
    ++cycles;
  }
  watcher.finish();
  return false;
}

}  // namespace bpftrim
