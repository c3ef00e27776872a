#include <fmt/core.h>

#include <cmath>
#include <csignal>

#include "cli/command_line.h"
#include "cli/reports.h"
#include "driver/watch/live/calls.h"
#include "support/error.h"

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

ExitCode detach(const Console& console, const Input& input, const WatchTarget& target) {
  const bool was_left = AttachPoint(input, target).orphan_id() != 0;
  console.show(console.json ? state_json(was_left ? "restored" : "unchanged", "")
               : was_left   ? "put the original back\n"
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

struct WatchFlags {
  /// Exactly one.
  FilePaths objects;
  WatchOptions options;
  std::optional<double> duration;
  std::optional<unsigned> cycles;
  bool stats = false;
  bool detach = false;
};

struct ArmFlags {
  /// Exactly one.
  FilePaths objects;
  std::filesystem::path pins;
  bool off = false;
};

ExitCode run_watch(const WatchFlags& flags, const Console& console) {
  const WatchOptions& options = flags.options;
  if (options.period < kShortestPeriod) throw InputError(fmt::format("--period: the shortest is {}", kShortestPeriod));
  Input input = std::move(read_inputs(flags.objects).front());
  if (flags.detach) return detach(console, input, options.target);

  const StopSignals signals;
  Watcher watcher(std::move(input), options);
  const Descriptor statistics(flags.stats ? succeeded(bpf_enable_stats(BPF_STATS_RUN_TIME), "turn statistics on") : -1);
  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  for (unsigned cycles = 0;
       cycles != flags.cycles && elapsed() < flags.duration.value_or(HUGE_VAL) && signals.pause();) {
    // The original is timed for a period first.
    if ((flags.stats && elapsed() < options.period) || !watcher.is_due()) continue;
    const CycleReport report = watcher.cycle();
    console.show(console.json ? cycle_json(report) : cycle_text(report));
    std::fflush(stdout);
    ++cycles;
  }
  watcher.finish();
  return kDone;
}

ExitCode run_arm(const ArmFlags& flags, const Console& console) {
  console.frontend().check_files(flags.objects, {}, {});
  const Object object = read_inputs(flags.objects).front().object;
  const auto say_off = [&] {
    console.publish(state_json("off", ""), "off\n");
    return kDone;
  };
  // The file may have been rebuilt since the object was loaded, and the guard must go off all the same.
  if (flags.off && disarm_pins(flags.pins)) return say_off();
  if (!read_manifest(object)) {
    console.publish(state_json("not-specialized", ""), "the object is not specialized, and has no guard\n");
    return kDone;
  }
  const PinnedObject pinned(object, flags.pins);
  if (flags.off) return say_off();  // All of its maps are frozen.
  const ArmingResult result = pinned.arm();
  const auto [state, sentence] = describe(result);
  console.publish(state_json(state, result.map), sentence + '\n');
  if (result.state == ArmingResult::State::Overtaken) return kUndecided;
  return result.state == ArmingResult::State::Armed ? kDone : kDiffers;
}

void add_object(CLI::App& parser, FilePaths& objects, const std::string& help) {
  parser.add_option("object", objects, help)->required()->expected(1)->type_name("OBJ.o");
}

void add_watch(CommandLine& line) {
  const auto flags = std::make_shared<WatchFlags>();
  WatchOptions& options = flags->options;
  CLI::App& parser = line.add("watch", "Keep an attached XDP or tc program specialized to its maps and its traffic",
                              "watch router.bpf.o --interface eth0",
                              [flags](const Console& console) { return run_watch(*flags, console); });
  parser.remove_option(parser.get_option("--report"));
  parser.get_option("--json")->description("Print a line of JSON for each cycle");
  add_object(parser, flags->objects, "The compiled object whose program is attached");
  const auto add_text = [&](const std::string& flag, auto& value, const std::string& type, const std::string& help) {
    return parser.add_option(flag, value, help)->type_name(type)->check(not_empty());
  };
  add_text("--interface", options.target.interface, "NAME", "Where it is attached")->required();
  add_text("--program", options.target.program, "NAME", "Which program, if several are");
  add_text("--hook", options.target.hook, "HOOK", "Which hook, if it is on several")
      ->check(CLI::IsMember({"xdp", "tc-ingress", "tc-egress"}));
  const auto add_seconds = [&](const std::string& flag, auto& value, const std::string& help) {
    parser.add_option(flag, value, help)->type_name("SECONDS")->check(seconds());
  };
  add_seconds("--period", options.period, "The time between cycles when nothing is updated (default 1)");
  add_seconds("--time", options.optimizer_seconds, "The optimizer's time for each new program (default 0.15)");
  add_repeatable(parser, "--frozen", "MAP", options.claims.frozen, "This map never changes, and needs no guard");
  add_repeatable(parser, "--vouch", "MAP", options.claims.vouched,
                 "No other program or attachment writes this map, and nothing stores into its memory unannounced");
  add_repeatable(parser, "--no-sampling", "MAP", options.claims.unsampled, "Do not sample the keys of this map");
  add_text("--guard", options.guard, "PIN", "The control plane clears the guard that is pinned here; attach no hook");
  add_text("--pins", options.target.pins, "DIR", "Where to pin the original program (default /sys/fs/bpf/bpftrim)");
  parser.add_flag("--stats", flags->stats, "Have the kernel time all BPF programs, which slows each run");
  add_value(parser, "--cycles", "N", flags->cycles, "End after this many cycles")->check(CLI::Range(1, 1 << 30));
  add_seconds("--duration", flags->duration, "End after this time");
  parser.add_flag("--detach", flags->detach, "Only put back the original that a killed watch has left pinned");
}

void add_arm(CommandLine& line) {
  const auto flags = std::make_shared<ArmFlags>();
  CLI::App& parser =
      line.add("arm", "Turn a loaded object's specialized code on, if its maps hold what it was made for",
               "arm router.fast.o --pins /sys/fs/bpf/router_maps",
               [flags](const Console& console) { return run_arm(*flags, console); });
  add_object(parser, flags->objects, "The object that is loaded");
  add_value(parser, "--pins", "DIR", flags->pins, "Where its maps are pinned, each under its name")
      ->required()
      ->check(not_empty());
  parser.add_flag("--off", flags->off, "Turn it off, as before and after an update");
}

}  // namespace

void add_watch_commands(CommandLine& line) {
  add_watch(line);
  add_arm(line);
}

}  // namespace bpftrim
