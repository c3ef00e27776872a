#include "driver/watch/hot_set.h"

#include <algorithm>
#include <utility>

#include "driver/watch/sample_rate.h"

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

}  // namespace bpftrim
