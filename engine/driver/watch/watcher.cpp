#include "driver/watch/watcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "include/bpftrim/manifest.h"
#include "support/error.h"

// A cycle reads and specializes while the guard is as it was. What makes that sound is the arming after the swap, which
// compares the maps with the snapshots once more, under its token.

namespace bpftrim {
namespace {

Object validated_object(const Input& input) {
  if (read_manifest(input.object)) throw InputError(input.path.string() + " is specialized; give the compiled object");
  return input.object;
}

const WatchTarget& validated_target(const WatchOptions& options, const Specializer& specializer) {
  validate(options.claims, specializer);
  return options.target;
}

LiveMaps maps_of(const Input& input, const AttachPoint& seat) {
  ProgramIdentity identity = identify(input, seat.program(), seat.original());
  if (identity.difference.empty()) return std::move(identity.maps);
  throw InputError(fmt::format("the attached program {} is not that of {}: {}", input.function(seat.program()).name,
                               input.path.string(), identity.difference));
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
      seat_(input_, validated_target(options_, specializer_)),
      live_maps_(maps_of(input_, seat_)),
      maps_(input_, seat_.program(), specializer_, live_maps_, options_.claims),
      guard_(SharedGuard::open(options_.guard)),
      generator_{specializer_,          input_.function(seat_.program()).name,
                 seat_.original().type, live_maps_,
                 maps_.resized(),       options_.optimizer_seconds},
      policy_(options_.period),
      base_{.constants = live_constants(input_.object, live_maps_),
            .excluded = unreached_functions(input_, seat_.program()),
            // No two watches count alike, should they be given one guard.
            .version = std::random_device()() >> 2},
      counted_(read_counters(seat_.original().fd)) {
  generator_.maps.emplace(BPFTRIM_GUARD, guard_.map());
  maps_.ignore_program(seat_.original().id);
  maps_.ignore_program(seat_.orphan_id());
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

double Watcher::now() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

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
  seat_.require_unchanged();
  measure(report);
  policy_.begin_cycle(last_start_, last_start_ - last_end_, generation_seconds_);
  is_outdated_ |= observe_generation();
  is_outdated_ |= observe_maps(report);

  if (Specialization wanted = wish(); is_outdated_ || without_entries(wanted) != planned_) {
    respecialize(std::move(wanted), report);
    generation_seconds_ = now() - last_start_;
  } else if (!is_guard_on()) {
    report.action = CycleReport::Action::Rearmed;
    arm_generation();
  }
  if (generation_) report.open_samplers = generation_->set_gates(policy_, now());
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

Specialization Watcher::wish() const {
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
    Specialization still_wanted = wish();
    if (without_entries(still_wanted) == asked) return generator_.make(wanted, std::move(result), policy_);
    wanted = std::move(still_wanted);
  }
}

void Watcher::respecialize(Specialization wanted, CycleReport& report) {
  std::optional<Generation> next;
  try {
    next = generate(std::move(wanted));
  } catch (const std::runtime_error& error) {
    for (const Snapshot& snapshot : wish().snapshots) policy_.rest_map(snapshot.map, error.what());
  }
  planned_ = without_entries(wish());
  is_outdated_ = false;
  if (!next && !generation_) return;

  // The next program's writes do not clear this one's site guards.
  if (generation_ && !generation_->site_guards().empty()) guard_.clear();
  if (next) {
    maps_.ignore_program(next->program().id);
    seat_.put(next->program());
    ++generations_;
  } else {
    seat_.restore();
  }
  report.action = next ? CycleReport::Action::Swapped : CycleReport::Action::Restored;
  generation_ = std::move(next);
  counted_ = read_counters(generation_ ? generation_->program().fd : seat_.original().fd);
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
  const RunCounters counters = read_counters(generation_ ? generation_->program().fd : seat_.original().fd);
  report.measured_nanoseconds = mean_time(counters, std::exchange(counted_, counters));
  report.original_nanoseconds = mean_time(read_counters(seat_.original().fd));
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
  seat_.restore();
  generation_.reset();
}

}  // namespace bpftrim
