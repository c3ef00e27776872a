#include "cli/watch_commands.h"

#include <fmt/core.h>

#include <cmath>
#include <csignal>

#include "cli/common.h"
#include "cli/watch_output.h"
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

WatchOptions options_of(const Arguments& arguments, const WatchArguments& flags) {
  if (flags.period < kShortestPeriod) throw InputError(fmt::format("--period: the shortest is {}", kShortestPeriod));
  WatchOptions options{.target = {flags.interface, arguments.hook, arguments.program},
                       .claims = {{flags.frozen.begin(), flags.frozen.end()},
                                  {flags.vouched.begin(), flags.vouched.end()},
                                  {flags.unsampled.begin(), flags.unsampled.end()}},
                       .guard = flags.guard,
                       .period = flags.period,
                       .optimizer_seconds = flags.time};
  if (!flags.pins.empty()) options.target.pins = flags.pins;
  return options;
}

ExitCode detach(const Arguments& arguments, const Input& input, const WatchTarget& target) {
  const bool was_left = AttachPoint(input, target).orphan_id() != 0;
  show(arguments, arguments.json ? state_json(was_left ? "restored" : "unchanged", "")
                  : was_left     ? "put the original back\n"
                                 : "no watch has left a program there\n");
  return kDone;
}

std::pair<std::string_view, std::string> describe(const ArmingResult& result) {
  switch (result.state) {
    case ArmingResult::State::Differs:
      return {"differs", fmt::format("not armed: {} does not hold what the object was specialized for", result.map)};
    case ArmingResult::State::FrozenDiffers:
      return {"frozen-differs",
              fmt::format("the frozen map {} does not hold what the object was specialized for, so its programs "
                          "answer wrongly",
                          result.map)};
    case ArmingResult::State::Overtaken: return {"overtaken", "not armed: updates kept coming"};
    case ArmingResult::State::Armed: break;
  }
  if (result.map.empty()) return {"armed", "armed"};
  return {"armed", fmt::format("armed, but for the hot keys of {}, whose entries have changed", result.map)};
}

}  // namespace

ExitCode run_watch(const Arguments& arguments, const WatchArguments& flags) {
  const WatchOptions options = options_of(arguments, flags);
  Input input = std::move(read_inputs(arguments.objects).front());
  if (flags.detach) return detach(arguments, input, options.target);

  const StopSignals signals;
  Watcher watcher(std::move(input), options);
  const Descriptor statistics(flags.stats ? succeeded(bpf_enable_stats(BPF_STATS_RUN_TIME), "turn statistics on") : -1);
  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  for (unsigned cycles = 0;
       cycles != flags.cycles && elapsed() < flags.duration.value_or(HUGE_VAL) && signals.pause();) {
    // The original is timed for a period first.
    if ((flags.stats && elapsed() < flags.period) || !watcher.is_due()) continue;
    const CycleReport report = watcher.cycle();
    show(arguments, arguments.json ? cycle_json(report) : cycle_text(report));
    std::fflush(stdout);
    ++cycles;
  }
  watcher.finish();
  return kDone;
}

ExitCode run_arm(const Arguments& arguments, const WatchArguments& flags) {
  check_outputs(arguments, {});
  const Object object = read_inputs(arguments.objects).front().object;
  const auto say_off = [&] {
    publish(arguments, state_json("off", ""), "off\n");
    return kDone;
  };
  // The file may have been rebuilt since the object was loaded, and the guard must go off all the same.
  if (flags.off && disarm_pins(flags.pins)) return say_off();
  if (!read_manifest(object)) {
    publish(arguments, state_json("not-specialized", ""), "the object is not specialized, and has no guard\n");
    return kDone;
  }
  const PinnedObject pinned(object, flags.pins);
  if (flags.off) return say_off();  // All of its maps are frozen.
  const ArmingResult result = pinned.arm();
  const auto [state, sentence] = describe(result);
  publish(arguments, state_json(state, result.map), sentence + '\n');
  if (result.state == ArmingResult::State::Overtaken) return kUndecided;
  return result.state == ArmingResult::State::Armed ? kDone : kDiffers;
}

}  // namespace bpftrim
