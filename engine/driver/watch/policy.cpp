#include "driver/watch/policy.h"

#include <fmt/core.h>

namespace bpftrim {
namespace {

constexpr int kMostStrikes = 3;

}  // namespace

void WatchPolicy::begin_cycle(double now, double idle, double cost) {
  for (auto& [name, map] : maps_) map.was_resting = map.backoff.rests(now_);
  now_ = now;
  idle_ = idle;
  worthwhile_ = std::min(period_ / 2, 2 * cost);
}

void WatchPolicy::note_updates(const std::string& map, std::uint64_t count) {
  MapState& state = maps_[map];
  if (state.backoff.rests(now_)) return;
  bool is_busy = false;
  if (state.was_resting) {
    is_busy = static_cast<double>(count) * worthwhile_ > idle_;
  } else if (idle_ < worthwhile_) {
    is_busy = count > 0 && ++state.strikes == kMostStrikes;
  } else {
    state.strikes = 0;
    if (count > 0) state.backoff.succeed();
  }
  if (is_busy) rest_map(map, "it is updated all the time");
}

void WatchPolicy::note_samples(const SiteId& site, const SampleWindow& window) {
  SiteState& state = state_of(site);
  state.map = window.map;
  state.rate.note_lookups(window.lookups, window.seconds);
  switch (state.hot_set.add(window.keys)) {
    case HotSet::Finding::TooFewSamples: break;
    case HotSet::Finding::Changed: state.rate.note_news(); break;
    case HotSet::Finding::NeverPaid: rest_site(site, "its hot keys are not hit"); break;
    case HotSet::Finding::Stable:
      state.rate.note_no_news(now_);
      state.backoff.succeed();
      break;
  }
}

void WatchPolicy::note_site_guard(const std::string& map, bool has_held) {
  MapState& state = maps_[map];
  if (!has_held && !std::exchange(state.has_site_guard_held, false)) {
    rest_map(map, "the program clears its site guard at once");
  } else if (has_held && idle_ >= period_ / 2) {
    state.has_site_guard_held = true;
    state.backoff.succeed();
  }
}

void WatchPolicy::rest_site(const SiteId& site, std::string_view cause) {
  SiteState& state = state_of(site);
  state.hot_set = {};
  state.rate.note_news();
  notes_.push_back(fmt::format("the lookup in {} at {}+{} rests for {:g} s: {}", state.map, site.function, site.slot,
                               state.backoff.fail(now_, period_), cause));
}

void WatchPolicy::rest_map(const std::string& map, std::string_view cause) {
  MapState& state = maps_[map];
  state.strikes = 0;
  for (auto& [id, site] : sites_) {
    if (site.map != map) continue;
    site.hot_set = {};
    site.rate.note_news();
  }
  notes_.push_back(fmt::format("{} rests for {:g} s: {}", map, state.backoff.fail(now_, period_), cause));
}

bool WatchPolicy::admits(const std::string& map) const {
  if (const auto found = maps_.find(map); found != maps_.end() && found->second.backoff.rests(now_)) return false;
  bool has_resting_site = false;
  for (const auto& [id, site] : sites_) {
    if (site.map != map) continue;
    if (!site.backoff.rests(now_)) return true;
    has_resting_site = true;
  }
  return !has_resting_site;
}

void WatchPolicy::choose(Specialization& specialization, const std::set<SiteId>& candidates) const {
  specialization.ring_size = SampleRate::kSamplesInAPeriod;
  specialization.sampled = candidates;
  specialization.plain_sites.clear();
  specialization.traffic.clear();
  for (const auto& [id, site] : sites_) {
    if (site.backoff.rests(now_)) {
      specialization.plain_sites.insert(id);
      specialization.sampled.erase(id);
    } else if (candidates.contains(id) && !site.hot_set.planned().empty()) {
      specialization.traffic.emplace(id, site.hot_set.planned());
    }
  }
}

void WatchPolicy::adopt(const Specialization& specialization, const SpecializationReport& report) {
  for (const SpecializationReport::Site& site : report.sites) {
    if (site.passes.empty() && !specialization.sampled.contains(site.id)) continue;
    SiteState& state = state_of(site.id);
    state.map = site.map;
    state.hot_set.adopt(site);
    if (site.passes.empty() && specialization.traffic.contains(site.id)) rest_site(site.id, site.reason);
  }
}

std::uint32_t WatchPolicy::gate(const SiteId& site) const {
  const auto found = sites_.find(site);
  return found != sites_.end() ? found->second.rate.gate(now_) : SampleRate(period_).gate(now_);
}

WatchPolicy::SiteState& WatchPolicy::state_of(const SiteId& site) {
  return sites_.try_emplace(site, SiteState{.rate = SampleRate(period_)}).first->second;
}

}  // namespace bpftrim
