#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "passes/specialize/report.h"

namespace bpftrim {

/// Exponential back-off: pauses that double with each failure, from 2 periods to 256. Times are in seconds.
class Backoff {
 public:
  /// Starts a pause, and returns its length.
  double fail(double now, double period) {
    level_ = std::min(level_ + 1, kHighestLevel);
    const double length = period * (1 << level_);
    until_ = now + length;
    return length;
  }
  /// Halves the next pause.
  void succeed() { level_ = std::max(level_ - 1, 0); }
  [[nodiscard]] bool is_active(double now) const { return now < until_; }

 private:
  static constexpr int kHighestLevel = 8;

  int level_ = 0;
  double until_ = 0;
};

/// The sample rate of one sampler. It aims at a fixed number of samples in a period, whatever the traffic, and is zero
/// for 1, 3, 7 and then 15 periods after samples that brought no news. Times are in seconds.
class SampleRate {
 public:
  static constexpr std::uint32_t kSamplesInAPeriod = 2048;

  explicit SampleRate(double period) : period_(period) {}

  /// In units of 2^-32.
  [[nodiscard]] std::uint32_t at(double now) const {
    return now < closed_until_ ? 0 : static_cast<std::uint32_t>(share_ * 0x1p32);
  }

  /// What passed while the rate was above zero.
  void note_lookups(std::uint64_t lookups, double seconds) {
    if (lookups == 0 || seconds <= 0) return;
    const double in_a_period = static_cast<double>(lookups) / seconds * period_;
    share_ = std::clamp(kSamplesInAPeriod / in_a_period, kSmallestShare, kLargestShare);
  }

  void note_no_news(double now) {
    calm_ = std::min(calm_ + 1, kCalmest);
    // Cycles do not keep time exactly, and sampling resumes in one.
    closed_until_ = now + period_ * ((1 << calm_) - 1.5);
  }

  void note_news() {
    calm_ = 0;
    closed_until_ = 0;
  }

 private:
  /// This bounds the cost of a surge that follows a quiet time.
  static constexpr double kLargestShare = 0.25;
  static constexpr double kSmallestShare = 0x1p-24;
  static constexpr int kCalmest = 4;

  double period_;
  double share_ = 1.0 / 64;
  int calm_ = 0;
  double closed_until_ = 0;
};

/// The traffic of one site. A plan is judged only on samples that it was not made from.
class HotSet {
 public:
  enum class Finding : std::uint8_t {
    TooFewSamples,
    Stable,
    Changed,   ///< `planned` is new, or more samples are needed soon.
    NeverPaid  ///< The keys of a new plan are not hit. All is forgotten.
  };

  /// What to specialize for. Empty until there are enough samples.
  [[nodiscard]] const KeyCounts& planned() const { return planned_; }
  /// What became of `planned`.
  void adopt(const SpecializationReport::Site& site);
  Finding add(const KeyCounts& samples);

 private:
  Finding judge(const KeyCounts& fresh);
  [[nodiscard]] bool pays(double hit) const;
  Finding plan(const KeyCounts& traffic);

  KeyCounts planned_;
  /// Not yet judged, and the last few batches that were.
  KeyCounts pending_;
  KeyCounts history_;
  /// Set if the site has nothing but its hot keys to answer from.
  std::optional<SpecializationReport::Site> estimate_;
  std::size_t size_ = 0;
  /// The highest share of hits under this plan. Unset until it has paid.
  std::optional<double> best_hit_;
};

/// What one sampler saw while its rate was above zero.
struct SampleWindow {
  std::string map;
  KeyCounts keys;
  std::uint64_t lookups = 0;
  double seconds = 0;
};

/// Decides what is sampled, what is specialized and what it backs off from. It has no clock and no kernel: each cycle
/// calls `begin_cycle`, the `note_` functions, and `choose`. If that gives something new, it specializes and calls
/// `adopt`, after which `choose` may want less. At last it sets the sample rates. Times are in seconds.
class WatchPolicy {
 public:
  explicit WatchPolicy(double period) : period_(period) {}

  /// `idle` is the time since the last cycle ended, and `cost` what the last one took that made a program.
  void begin_cycle(double now, double idle = 0, double cost = 0);
  /// Those of the control plane since the last cycle, also if there were none.
  void note_updates(const std::string& map, std::uint64_t count);
  void note_samples(const SiteId& site, const SampleWindow& window);
  /// For each map with a site guard: whether that has held since the last cycle.
  void note_site_guard(const std::string& map, bool has_held);
  void back_off_site(const SiteId& site, std::string_view cause);
  void back_off_map(const std::string& map, std::string_view cause);

  /// Whether a snapshot of the map is wanted.
  [[nodiscard]] bool admits(const std::string& map) const;
  /// Sets the traffic, the plain sites and the samplers, which are among `candidates`.
  void choose(Specialization& specialization, const std::set<SiteId>& candidates) const;
  void adopt(const Specialization& specialization, const SpecializationReport& report);
  [[nodiscard]] std::uint32_t sample_rate(const SiteId& site) const;

  /// The back-offs that have begun since the last call, a sentence each.
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 private:
  struct SiteState {
    std::string map;
    SampleRate rate;
    HotSet hot_set;
    Backoff backoff;
  };

  struct MapState {
    Backoff backoff;
    /// Updates in a row that came too soon after a cycle.
    int strikes = 0;
    bool was_backed_off = false;
    bool has_site_guard_held = false;
  };

  SiteState& state_of(const SiteId& site);

  double period_;
  double now_ = 0;
  double idle_ = 0;
  /// A guard must stay on for this long to be worth the cycle that it took.
  double worthwhile_ = 0;
  std::map<SiteId, SiteState> sites_;
  std::map<std::string, MapState> maps_;
  std::vector<std::string> notes_;
};

}  // namespace bpftrim
