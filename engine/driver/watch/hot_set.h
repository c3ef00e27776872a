#pragma once

#include <optional>

#include "passes/specialize/report.h"

namespace bpftrim {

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

}  // namespace bpftrim
