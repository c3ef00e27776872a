#include "driver/watch/policy.h"

#include <fmt/core.h>

namespace bpftrim {
namespace {

constexpr std::uint64_t kEnoughSamples = SampleRate::kSamplesInAPeriod / 2;
/// The hot set of a site that has no fast path is watched at this size.
constexpr std::size_t kUsualSize = 256;
/// Shares of the lookups. A share of that many samples is off by 1.6 points at most, in the mean.
constexpr double kWorthwhileGain = 0.05;
constexpr double kNotableLoss = 0.1;

std::uint64_t total_of(const KeyCounts& counts) {
  std::uint64_t total = 0;
  for (const auto& [key, count] : counts) total += count;
  return total;
}

void merge(KeyCounts& into, const KeyCounts& counts) {
  for (const auto& [key, count] : counts) into[key] += count;
}

void fade(KeyCounts& counts) {
  for (auto& [key, count] : counts) count -= (count + 3) / 4;
  std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
}

/// The share of `samples` that the `size` most frequent keys of `basis` have.
double coverage(const KeyCounts& basis, std::size_t size, const KeyCounts& samples) {
  std::vector<const KeyCounts::value_type*> ranking;
  for (const auto& entry : basis) ranking.push_back(&entry);
  std::ranges::stable_sort(ranking, std::greater(), &KeyCounts::value_type::second);
  ranking.resize(std::min(size, ranking.size()));
  double hits = 0;
  for (const auto* entry : ranking) {
    if (const auto found = samples.find(entry->first); found != samples.end()) hits += found->second;
  }
  return hits / static_cast<double>(total_of(samples));
}

constexpr int kMostStrikes = 3;

}  // namespace

void HotSet::adopt(const SpecializationReport::Site& site) {
  const auto has = [&](SitePass pass) { return std::ranges::count(site.passes, pass) > 0; };
  const bool has_only_hot_keys = has(SitePass::HotKeys) && !has(SitePass::Hashed) && !has(SitePass::Branch);
  estimate_ = has_only_hot_keys ? std::optional(site) : std::nullopt;
  size_ = has_only_hot_keys ? site.keys : kUsualSize;
}

HotSet::Finding HotSet::add(const KeyCounts& samples) {
  merge(pending_, samples);
  return total_of(pending_) < kEnoughSamples ? Finding::TooFewSamples : judge(std::exchange(pending_, {}));
}

HotSet::Finding HotSet::judge(const KeyCounts& fresh) {
  if (planned_.empty()) return plan(fresh);
  const double hit = coverage(planned_, size_, fresh);
  if (!pays(hit) && !best_hit_) {
    *this = {};
    return Finding::NeverPaid;
  }
  if (!pays(hit) || hit < best_hit_.value_or(0) - kNotableLoss) return plan(fresh);

  best_hit_ = std::max(hit, best_hit_.value_or(0));
  const double within_reach = coverage(history_, size_, fresh);
  fade(history_);
  merge(history_, fresh);
  return within_reach > hit + kWorthwhileGain ? plan(history_) : Finding::Stable;
}

/// Each lookup that the estimate took for a hit, and that is none, costs the real lookup on top.
bool HotSet::pays(double hit) const {
  if (!estimate_) return true;
  const double before = estimate_->nanoseconds_before;
  return estimate_->nanoseconds_after + (estimate_->answered - hit) * before < before;
}

HotSet::Finding HotSet::plan(const KeyCounts& traffic) {
  planned_ = traffic;
  history_ = planned_;
  best_hit_.reset();
  return Finding::Changed;
}

void WatchPolicy::begin_cycle(double now, double idle, double cost) {
  for (auto& [name, map] : maps_) map.was_backed_off = map.backoff.is_active(now_);
  now_ = now;
  idle_ = idle;
  worthwhile_ = std::min(period_ / 2, 2 * cost);
}

void WatchPolicy::note_updates(const std::string& map, std::uint64_t count) {
  MapState& state = maps_[map];
  if (state.backoff.is_active(now_)) return;
  bool is_busy = false;
  if (state.was_backed_off) {
    is_busy = static_cast<double>(count) * worthwhile_ > idle_;
  } else if (idle_ < worthwhile_) {
    is_busy = count > 0 && ++state.strikes == kMostStrikes;
  } else {
    state.strikes = 0;
    if (count > 0) state.backoff.succeed();
  }
  if (is_busy) back_off_map(map, "it is updated all the time");
}

void WatchPolicy::note_samples(const SiteId& site, const SampleWindow& window) {
  SiteState& state = state_of(site);
  state.map = window.map;
  state.rate.note_lookups(window.lookups, window.seconds);
  switch (state.hot_set.add(window.keys)) {
    case HotSet::Finding::TooFewSamples: break;
    case HotSet::Finding::Changed: state.rate.note_news(); break;
    case HotSet::Finding::NeverPaid: back_off_site(site, "its hot keys are not hit"); break;
    case HotSet::Finding::Stable:
      state.rate.note_no_news(now_);
      state.backoff.succeed();
      break;
  }
}

void WatchPolicy::note_site_guard(const std::string& map, bool has_held) {
  MapState& state = maps_[map];
  if (!has_held && !std::exchange(state.has_site_guard_held, false)) {
    back_off_map(map, "the program writes its hot entries at once");
  } else if (has_held && idle_ >= period_ / 2) {
    state.has_site_guard_held = true;
    state.backoff.succeed();
  }
}

void WatchPolicy::back_off_site(const SiteId& site, std::string_view cause) {
  SiteState& state = state_of(site);
  state.hot_set = {};
  state.rate.note_news();
  notes_.push_back(fmt::format("the lookup in {} at {}+{} rests for {:g} s: {}", state.map, site.function, site.slot,
                               state.backoff.fail(now_, period_), cause));
}

void WatchPolicy::back_off_map(const std::string& map, std::string_view cause) {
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
  if (const auto found = maps_.find(map); found != maps_.end() && found->second.backoff.is_active(now_)) return false;
  bool has_backed_off_site = false;
  for (const auto& [id, site] : sites_) {
    if (site.map != map) continue;
    if (!site.backoff.is_active(now_)) return true;
    has_backed_off_site = true;
  }
  return !has_backed_off_site;
}

void WatchPolicy::choose(Specialization& specialization, const std::set<SiteId>& candidates) const {
  specialization.ring_size = SampleRate::kSamplesInAPeriod;
  specialization.sampled = candidates;
  specialization.plain_sites.clear();
  specialization.traffic.clear();
  for (const auto& [id, site] : sites_) {
    if (site.backoff.is_active(now_)) {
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
    if (site.passes.empty() && specialization.traffic.contains(site.id)) back_off_site(site.id, site.reason);
  }
}

std::uint32_t WatchPolicy::sample_rate(const SiteId& site) const {
  const auto found = sites_.find(site);
  return found != sites_.end() ? found->second.rate.at(now_) : SampleRate(period_).at(now_);
}

WatchPolicy::SiteState& WatchPolicy::state_of(const SiteId& site) {
  return sites_.try_emplace(site, SiteState{.rate = SampleRate(period_)}).first->second;
}

}  // namespace bpftrim
