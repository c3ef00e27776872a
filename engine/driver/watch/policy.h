#pragma once

#include <utility>

#include "driver/watch/backoff.h"
#include "driver/watch/hot_set.h"
#include "driver/watch/sample_rate.h"

namespace bpftrim {

/// What one sampler saw while its gate was open.
struct SampleWindow {
  std::string map;
  KeyCounts keys;
  std::uint64_t lookups = 0;
  double seconds = 0;
};

/// Decides what is sampled, what is specialized and what is left to rest. It has no clock and no kernel: each cycle
/// calls `begin_cycle`, the `note_` functions, and `choose`. If that gives something new, it specializes and calls
/// `adopt`, after which `choose` may want less. At last it sets the gates. Times are in seconds.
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
  void rest_site(const SiteId& site, std::string_view cause);
  void rest_map(const std::string& map, std::string_view cause);

  /// Whether a snapshot of the map is wanted.
  [[nodiscard]] bool admits(const std::string& map) const;
  /// Sets the traffic, the plain sites and the samplers, which are among `candidates`.
  void choose(Specialization& specialization, const std::set<SiteId>& candidates) const;
  void adopt(const Specialization& specialization, const SpecializationReport& report);
  [[nodiscard]] std::uint32_t gate(const SiteId& site) const;

  /// The rests that have begun since the last call, a sentence each.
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
    bool was_resting = false;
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
