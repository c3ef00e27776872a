#include "driver/watch/watcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "elf/inner_maps.h"
#include "include/bpftrim/guard.h"
#include "support/error.h"

// A cycle reads, fuses and specializes while the guard is as it was. What makes that sound is the arming after the
// swap, which compares the wiring and the maps with what was read once more, under its token.

namespace bpftrim {
namespace {

constexpr std::size_t kLingeringGenerations = 16;

// A version is never zero, and is below 2^31.
std::uint32_t next_composition(std::uint32_t version) {
  return ((version >> 16) % 0x7fff + 1) << 16 | (version & 0xffff);
}
std::uint32_t next_generation(std::uint32_t version) { return (version & 0xffff0000) | ((version + 1) & 0xffff); }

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

Watcher::WatchedCode::WatchedCode(Composition composed, const WatchOptions& options, const LiveMap& guard)
    : composition(std::move(composed)),
      specializer(composition.input.object),
      maps(composition.input, composition.program, specializer, composition.maps, composition.claims,
           composition.instances),
      generator{specializer,           composition.input.function(composition.program).name,
                composition.type,      composition.maps,
                maps.resized(),        options.optimizer_seconds,
                composition.is_fused()},
      policy(options.period),
      base{.constants = live_constants(composition.input.object, composition.maps),
           .excluded = unreached_functions(composition.input, composition.program)} {
  validate(composition.claims, specializer);
  generator.maps.emplace(BPFTRIM_GUARD, guard);
  for (const std::uint32_t id : composition.program_ids) maps.ignore_program(id);
}

Watcher::Watcher(std::vector<Input> inputs, WatchOptions options)
    : inputs_(validated_inputs(std::move(inputs), options.claims)),
      options_(std::move(options)),
      placement_(choose_placement(inputs_, options_.target, options_.guard.empty())),
      guard_(SharedGuard::open(options_.guard)),
      notice_(guard_.map(), !options_.guard.empty(), merges()),
      wiring_(inputs_, *placement_, options_.claims, options_.period, notice_),
      generation_ids_{placement_->orphan_id()},
      // No two watches count alike, should they be given one guard.
      version_(next_composition(std::random_device()())) {
  recompose();
  update_hook();
  if (occupant() != nullptr) counted_ = read_counters(occupant()->fd);
}

void Watcher::update_hook() { notice_.watch(code_ ? code_->maps.guarded() : LiveMaps{}, wiring_.watched_arrays()); }

double Watcher::now() const { return seconds_from(start_); }

bool Watcher::needs_guard() const {
  return generation_ && (generation_->manifest().version != 0 || code_->composition.reads_guard);
}

bool Watcher::is_guard_on() const { return !needs_guard() || guard_.value() == version_; }

bool Watcher::is_due() {
  notice_.make_up_for_skipped_runs();
  const double idle = now() - last_end_;
  // Cycles that only arm must not take a whole processor, however often the guard is cleared.
  const double pause = std::min(last_end_ - last_start_, 0.05);
  return cycles_ == 0 || idle >= options_.period || (!is_guard_on() && idle >= pause);
}

CycleReport Watcher::cycle() {
  last_start_ = now();
  CycleReport report{.number = ++cycles_};
  measure(report);
  const double idle = last_start_ - last_end_;
  wiring_.policy().begin_cycle(last_start_, idle, generation_seconds_);
  if (wiring_.update(report.updated)) recompose();
  update_hook();
  if (code_) {
    code_->policy.begin_cycle(last_start_, idle, generation_seconds_);
    specialize(report);
  } else {
    swap_in(std::nullopt, report);
  }
  describe(report);
  last_end_ = now();
  report.seconds = last_end_ - last_start_;
  return report;
}

void Watcher::recompose() {
  const std::uint32_t version = next_composition(version_);
  unfused_.clear();
  std::optional<Composition> next = compose(
      {wiring_.survey(), options_.claims, merges(), guard_.map(), static_cast<std::uint16_t>(version >> 16)}, unfused_);
  // The one program, with nothing fused into it, is the same whatever its slots hold.
  if (!merges() && code_ && !code_->composition.is_fused() && !next.value().is_fused()) return;
  if (generation_) guard_.clear();
  version_ = version;
  code_ = next ? std::make_unique<WatchedCode>(std::move(*next), options_, guard_.map()) : nullptr;
  if (!code_) return;
  for (const std::uint32_t id : generation_ids_) code_->maps.ignore_program(id);
}

void Watcher::specialize(CycleReport& report) {
  if (code_->planned) is_outdated_ |= observe_generation();
  is_outdated_ |= observe_maps(report);
  if (Specialization wanted = desired_specialization(); is_outdated_ || without_entries(wanted) != code_->planned) {
    respecialize(std::move(wanted), report);
    generation_seconds_ = now() - last_start_;
  } else if (const ListEnd members = code_->composition.members; generation_ && !placement_->is_placed_for(members)) {
    report.action = CycleReport::Action::Rearmed;
    guard_.clear();
    placement_->put(generation_->program(), members);
    arm_generation();
  } else if (!is_guard_on()) {
    report.action = CycleReport::Action::Rearmed;
    arm_generation();
  }
  if (generation_) report.open_samplers = generation_->set_sample_rates(code_->policy, now());
}

bool Watcher::observe_generation() {
  if (!generation_) return false;
  for (auto& [site, window] : generation_->collect(now())) {
    window.keys = code_->maps.coarsened(window.map, std::move(window.keys));
    code_->maps.note_samples(window.map, window.keys);
    code_->policy.note_samples(site, window);
  }
  if (!was_armed_) return false;
  bool is_any_off = false;
  for (const auto& [map, holds] : generation_->site_guards()) {
    code_->policy.note_site_guard(map, holds);
    is_any_off |= !holds;
  }
  return is_any_off;
}

bool Watcher::observe_maps(CycleReport& report) {
  code_->maps.look_around();
  const std::set<std::string> changed =
      code_->maps.read([&](const std::string& map) { return code_->policy.admits(map); });
  std::map<std::string, std::uint64_t> counts;
  for (const auto& [name, map] : code_->maps.guarded())
    counts[WatchedMaps::snapshot_of(name)] += notice_.take_updates(name);
  // A map of maps may hold other maps by now.
  update_hook();
  for (const auto& [name, count] : counts) {
    const std::uint64_t updates = std::max<std::uint64_t>(count, changed.count(name));
    code_->policy.note_updates(name, updates);
    if (updates > 0) report.updated.insert(name);
  }
  return !changed.empty();
}

Specialization Watcher::desired_specialization() const {
  Specialization wanted = code_->base;
  wanted.snapshots = code_->maps.snapshots();
  std::erase_if(wanted.snapshots, [&](const Snapshot& snapshot) { return !code_->policy.admits(snapshot.map); });
  std::set<SiteId> candidates = code_->specializer.sites_to_sample(wanted);
  for (const MapUse& use : code_->specializer.uses()) {
    for (const AccessSite& site : use.sites) {
      if (code_->composition.claims.unsampled.contains(outer_name(use.definition.name).value_or(use.definition.name)) ||
          code_->base.excluded.contains(site.id.function))
        candidates.erase(site.id);
    }
  }
  code_->policy.choose(wanted, candidates);
  return wanted;
}

std::optional<Generation> Watcher::generate(Specialization wanted) {
  while (true) {
    const Specialization asked = without_entries(wanted);
    wanted.version = next_generation(version_);
    SpecializedObject result = code_->specializer.specialize(wanted);
    code_->policy.adopt(wanted, result.report);
    // The policy can only want less, so this ends.
    Specialization still_wanted = desired_specialization();
    if (without_entries(still_wanted) == asked) return code_->generator.make(wanted, std::move(result), code_->policy);
    wanted = std::move(still_wanted);
  }
}

void Watcher::respecialize(Specialization wanted, CycleReport& report) {
  std::optional<Generation> next;
  try {
    next = generate(std::move(wanted));
  } catch (const std::runtime_error& error) {
    for (const Snapshot& snapshot : desired_specialization().snapshots)
      code_->policy.back_off_map(snapshot.map, error.what());
    next = code_->generator.unspecialized();
  }
  code_->planned = without_entries(desired_specialization());
  is_outdated_ = false;
  swap_in(std::move(next), report);
}

void Watcher::swap_in(std::optional<Generation> next, CycleReport& report) {
  if (!next && !generation_) return;
  // The next program's writes do not clear this one's site guards.
  if (generation_ && (merges() || !generation_->site_guards().empty())) guard_.clear();
  if (next) {
    code_->maps.ignore_program(generation_ids_.emplace_back(next->program().id));
    if (generation_ids_.size() > kLingeringGenerations) generation_ids_.pop_front();
    placement_->put(next->program(), code_->composition.members);
    ++generations_;
    version_ = next_generation(version_);
  } else {
    placement_->restore();
  }
  report.action = next ? CycleReport::Action::Swapped : CycleReport::Action::Restored;
  generation_ = std::move(next);
  if (occupant() != nullptr) counted_ = read_counters(occupant()->fd);
  arm_generation();
}

void Watcher::arm_generation() {
  was_armed_ = false;
  if (!needs_guard()) {
    guard_.clear();
    notice_.cover({});
    return;
  }
  const Composition& composition = code_->composition;
  const std::uint32_t token = guard_.begin_arming();
  std::set<std::string> covered = generation_->covered_maps();
  if (composition.reads_guard) covered.merge(wiring_.covered_arrays());
  notice_.cover(covered);
  // The hook now sees each change of an outer map, and so its inner maps are known.
  if (!code_->maps.add_inner_maps(covered)) return;
  notice_.cover(covered);
  // From here on, the hook takes the token away if a program is loaded, attached or detached, or a slot is written.
  if (composition.reads_guard && !(wiring_.is_current() && placement_->is_placed_for(composition.members))) return;
  if (generation_->manifest().version == 0) {
    was_armed_ = guard_.finish_arming(token, version_);
    return;
  }
  code_->maps.look_around();
  if (std::ranges::any_of(code_->maps.left_alone(), [&](const auto& each) { return covered.contains(each.first); }))
    return;

  LiveMaps all = code_->generator.maps;
  all.insert(generation_->own_maps().begin(), generation_->own_maps().end());
  const ArmingResult result = arm(all, token);
  if (result.state == ArmingResult::State::FrozenDiffers)
    throw InputError(fmt::format("--frozen {}: the map has changed", result.map));
  was_armed_ = result.state == ArmingResult::State::Armed;
  is_outdated_ = result.state == ArmingResult::State::Differs;
}

void Watcher::measure(CycleReport& report) {
  if (occupant() != nullptr) {
    const RunCounters counters = read_counters(occupant()->fd);
    report.measured_nanoseconds = mean_time(counters, std::exchange(counted_, counters));
  }
  if (!merges()) report.original_nanoseconds = mean_time(read_counters(placement_->original()->fd));
}

void Watcher::describe(CycleReport& report) {
  std::map<std::string, std::string> reasons = wiring_.survey().left_alone;
  reasons.insert(unfused_.begin(), unfused_.end());
  if (code_) reasons.merge(code_->maps.left_alone());
  const std::map<std::string, std::string> before = std::exchange(told_, std::move(reasons));
  for (const auto& [subject, reason] : told_) {
    if (!before.contains(subject) || before.at(subject) != reason)
      report.notes.push_back(fmt::format("{} is left alone: {}", subject, reason));
  }
  std::ranges::move(wiring_.policy().take_notes(), std::back_inserter(report.notes));
  if (code_) std::ranges::move(code_->policy.take_notes(), std::back_inserter(report.notes));
  report.foreign = wiring_.survey().foreign;
  if (!generation_) return;
  report.generation = generations_;
  report.is_armed = is_guard_on();
  report.fused = code_->composition.fused;
  report.merged = code_->composition.merged;
  std::ranges::copy_if(generation_->report().sites, std::back_inserter(report.sites),
                       [](const auto& site) { return !site.passes.empty(); });
}

void Watcher::finish() {
  guard_.clear();
  placement_->restore();
  generation_.reset();
}

}  // namespace bpftrim
