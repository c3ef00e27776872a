#include "driver/watch/watcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <ranges>

#include "driver/watch/commands.h"
#include "driver/watch/live/calls.h"
#include "include/bpftrim/manifest.h"
#include "support/error.h"

// A cycle reads and specializes while the guard is as it was. What makes that sound is the arming after the swap, which
// compares the maps with the snapshots once more, under its token.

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

double seconds_from(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Object validated_object(const Input& input) {
  if (read_manifest(input.object)) throw InputError(input.path.string() + " is specialized; give the compiled object");
  return input.object;
}

const WatchTarget& validated_target(const WatchOptions& options, const Specializer& specializer) {
  validate(options.claims, specializer);
  return options.target;
}

LiveMaps maps_of(const Input& input, const AttachPoint& attach_point) {
  ProgramIdentity identity = identify(input, attach_point.program(), attach_point.original());
  if (identity.difference.empty()) return std::move(identity.maps);
  throw InputError(fmt::format("the attached program {} is not that of {}: {}",
                               input.function(attach_point.program()).name, input.path.string(), identity.difference));
}

std::set<std::string> unreached_functions(const Input& input, std::size_t program) {
  std::set<std::string> names;
  for (const Function& function : input.object.functions()) names.insert(function.name);
  for (const std::size_t function : input.reach(program)) names.erase(input.function(function).name);
  return names;
}

Specialization without_entries(Specialization specialization) {
  for (Snapshot& snapshot : specialization.snapshots) snapshot = {.map = snapshot.map};
  return specialization;
}

std::optional<double> mean_time(const RunCounters& now, const RunCounters& before = {}) {
  if (now.runs == before.runs) return std::nullopt;
  return static_cast<double>(now.nanoseconds - before.nanoseconds) / static_cast<double>(now.runs - before.runs);
}

}  // namespace

Watcher::Watcher(Input input, WatchOptions options)
    : input_(std::move(input)),
      options_(std::move(options)),
      specializer_(validated_object(input_)),
      attach_point_(input_, validated_target(options_, specializer_)),
      live_maps_(maps_of(input_, attach_point_)),
      maps_(input_, attach_point_.program(), specializer_, live_maps_, options_.claims),
      guard_(SharedGuard::open(options_.guard)),
      generator_{specializer_,
                 input_.function(attach_point_.program()).name,
                 attach_point_.original().type,
                 live_maps_,
                 maps_.resized(),
                 options_.optimizer_seconds},
      policy_(options_.period),
      base_{.constants = live_constants(input_.object, live_maps_),
            .excluded = unreached_functions(input_, attach_point_.program()),
            // No two watches count alike, should they be given one guard.
            .version = std::random_device()() >> 2},
      counted_(read_counters(attach_point_.original().fd)) {
  generator_.maps.emplace(BPFTRIM_GUARD, guard_.map());
  maps_.ignore_program(attach_point_.original().id);
  maps_.ignore_program(attach_point_.orphan_id());
  start_hook();
}

void Watcher::start_hook() {
  const LiveMaps guarded = maps_.guarded();
  if (!options_.guard.empty() || guarded.empty()) return;
  try {
    hook_.emplace(guard_.map(), guarded);
  } catch (const EnvironmentError& error) {
    throw EnvironmentError(fmt::format(
        "updates of {} would go unseen, since this kernel offers no hook for them ({}); give --guard if the control "
        "plane clears a pinned guard, or --frozen for maps that never change",
        fmt::join(guarded | std::views::keys, ", "), error.what()));
  }
}

double Watcher::now() const { return seconds_from(start_); }

bool Watcher::is_guard_on() const {
  return !generation_ || generation_->manifest().version == 0 || guard_.value() == generation_->manifest().version;
}

bool Watcher::is_due() {
  if (hook_) hook_->make_up_for_skipped_runs();
  const double idle = now() - last_end_;
  // Cycles that only arm must not take a whole processor, however often the guard is cleared.
  const double pause = std::min(last_end_ - last_start_, 0.05);
  return cycles_ == 0 || idle >= options_.period || (!is_guard_on() && idle >= pause);
}

CycleReport Watcher::cycle() {
  last_start_ = now();
  CycleReport report{.number = ++cycles_};
  attach_point_.require_unchanged();
  measure(report);
  policy_.begin_cycle(last_start_, last_start_ - last_end_, generation_seconds_);
  is_outdated_ |= observe_generation();
  is_outdated_ |= observe_maps(report);

  if (Specialization wanted = desired_specialization(); is_outdated_ || without_entries(wanted) != planned_) {
    respecialize(std::move(wanted), report);
    generation_seconds_ = now() - last_start_;
  } else if (!is_guard_on()) {
    report.action = CycleReport::Action::Rearmed;
    arm_generation();
  }
  if (generation_) report.open_samplers = generation_->set_sample_rates(policy_, now());
  describe(report);
  last_end_ = now();
  report.seconds = last_end_ - last_start_;
  return report;
}

bool Watcher::observe_generation() {
  if (!generation_) return false;
  for (auto& [site, window] : generation_->collect(now())) {
    window.keys = maps_.coarsened(window.map, std::move(window.keys));
    policy_.note_samples(site, window);
  }
  if (!was_armed_) return false;
  bool is_any_off = false;
  for (const auto& [map, holds] : generation_->site_guards()) {
    policy_.note_site_guard(map, holds);
    is_any_off |= !holds;
  }
  return is_any_off;
}

bool Watcher::observe_maps(CycleReport& report) {
  maps_.look_around();
  const std::set<std::string> changed = maps_.read([&](const std::string& map) { return policy_.admits(map); });
  for (const auto& [name, map] : maps_.guarded()) {
    const std::uint64_t updates = std::max<std::uint64_t>(hook_ ? hook_->take_updates(name) : 0, changed.count(name));
    policy_.note_updates(name, updates);
    if (updates > 0) report.updated.insert(name);
  }
  return !changed.empty();
}

Specialization Watcher::desired_specialization() const {
  Specialization wanted = base_;
  wanted.snapshots = maps_.snapshots();
  std::erase_if(wanted.snapshots, [&](const Snapshot& snapshot) { return !policy_.admits(snapshot.map); });
  std::set<SiteId> candidates = specializer_.sites_to_sample(wanted);
  for (const MapUse& use : specializer_.uses()) {
    for (const AccessSite& site : use.sites) {
      if (options_.claims.unsampled.contains(use.definition.name) || base_.excluded.contains(site.id.function))
        candidates.erase(site.id);
    }
  }
  policy_.choose(wanted, candidates);
  return wanted;
}

std::optional<Generation> Watcher::generate(Specialization wanted) {
  while (true) {
    const Specialization asked = without_entries(wanted);
    wanted.version += generations_ + 1;
    SpecializedObject result = specializer_.specialize(wanted);
    policy_.adopt(wanted, result.report);
    // The policy can only want less, so this ends.
    Specialization still_wanted = desired_specialization();
    if (without_entries(still_wanted) == asked) return generator_.make(wanted, std::move(result), policy_);
    wanted = std::move(still_wanted);
  }
}

void Watcher::respecialize(Specialization wanted, CycleReport& report) {
  std::optional<Generation> next;
  try {
    next = generate(std::move(wanted));
  } catch (const std::runtime_error& error) {
    for (const Snapshot& snapshot : desired_specialization().snapshots)
      policy_.back_off_map(snapshot.map, error.what());
  }
  planned_ = without_entries(desired_specialization());
  is_outdated_ = false;
  if (!next && !generation_) return;

  // The next program's writes do not clear this one's site guards.
  if (generation_ && !generation_->site_guards().empty()) guard_.clear();
  if (next) {
    maps_.ignore_program(next->program().id);
    attach_point_.put(next->program());
    ++generations_;
  } else {
    attach_point_.restore();
  }
  report.action = next ? CycleReport::Action::Swapped : CycleReport::Action::Restored;
  generation_ = std::move(next);
  counted_ = read_counters(attach_point_.occupant().fd);
  arm_generation();
}

void Watcher::arm_generation() {
  was_armed_ = false;
  if (!generation_ || generation_->manifest().version == 0) {
    guard_.clear();
    if (hook_) hook_->cover({});
    return;
  }
  const std::uint32_t token = guard_.begin_arming();
  const std::set<std::string> covered = generation_->covered_maps();
  if (hook_) hook_->cover(covered);
  // From here on, the hook takes the token away if a program is loaded.
  maps_.look_around();
  if (std::ranges::any_of(maps_.left_alone(), [&](const auto& each) { return covered.contains(each.first); })) return;

  LiveMaps all = generator_.maps;
  all.insert(generation_->own_maps().begin(), generation_->own_maps().end());
  const ArmingResult result = arm(all, token);
  if (result.state == ArmingResult::State::FrozenDiffers)
    throw InputError(fmt::format("--frozen {}: the map has changed", result.map));
  was_armed_ = result.state == ArmingResult::State::Armed;
  is_outdated_ = result.state == ArmingResult::State::Differs;
}

void Watcher::measure(CycleReport& report) {
  const RunCounters counters = read_counters(attach_point_.occupant().fd);
  report.measured_nanoseconds = mean_time(counters, std::exchange(counted_, counters));
  report.original_nanoseconds = mean_time(read_counters(attach_point_.original().fd));
}

void Watcher::describe(CycleReport& report) {
  const std::map<std::string, std::string> before = std::exchange(told_, maps_.left_alone());
  for (const auto& [map, reason] : told_) {
    if (!before.contains(map)) report.notes.push_back(fmt::format("{} is left alone: {}", map, reason));
  }
  std::ranges::move(policy_.take_notes(), std::back_inserter(report.notes));
  if (!generation_) return;
  report.generation = generations_;
  report.is_armed = is_guard_on();
  std::ranges::copy_if(generation_->report().sites, std::back_inserter(report.sites),
                       [](const auto& site) { return !site.passes.empty(); });
}

void Watcher::finish() {
  guard_.clear();
  attach_point_.restore();
  generation_.reset();
}

bool watch_program(const WatchRequest& request, const std::function<void(const CycleReport&)>& on_cycle) {
  const WatchOptions& options = request.options;
  if (options.period < kShortestPeriod) throw InputError(fmt::format("--period: the shortest is {}", kShortestPeriod));
  Input input = std::move(read_inputs(request.objects).front());
  if (request.detach) return AttachPoint(input, options.target).orphan_id() != 0;

  const StopSignals signals;
  Watcher watcher(std::move(input), options);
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
