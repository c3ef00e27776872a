#pragma once

#include "driver/watch/change_notice.h"
#include "driver/watch/policy.h"
#include "driver/watch/watched_maps.h"
#include "driver/watch/wiring.h"

namespace bpftrim {

/// Keeps track of the wiring from cycle to cycle, and backs off from an array or a hook that changes all the time.
class WiringFollower {
 public:
  /// Its arguments must outlive it. It takes the first survey.
  WiringFollower(const std::vector<Input>& inputs, const Placement& placement, const MapClaims& claims, double period,
                 ChangeNotice& notice);

  [[nodiscard]] const WiringSurvey& survey() const { return survey_; }
  [[nodiscard]] WatchPolicy& policy() { return policy_; }
  /// The arrays whose writes the hook is to count, and those whose writes must also clear the guard. Their names are
  /// none that an object has.
  [[nodiscard]] LiveMaps watched_arrays() const;
  [[nodiscard]] std::set<std::string> covered_arrays() const;

  /// Takes a new survey, and returns whether the wiring is another. Adds the arrays that were written to `updated`.
  /// Throws InputError if a frozen one has changed.
  bool update(std::set<std::string>& updated);
  /// Whether the wiring is still that of the survey.
  [[nodiscard]] bool is_current() { return read().wiring == survey_.wiring; }

 private:
  WiringSurvey read();
  [[nodiscard]] std::optional<std::string> obstacle_to(const std::string& array) const;
  [[nodiscard]] bool has_changed(std::uint32_t array, const Wiring& now) const;

  const Placement& placement_;
  const MapClaims& claims_;
  ChangeNotice& notice_;
  WiringReader reader_;
  /// It knows the arrays by their names, and the hook's list by the hook's.
  WatchPolicy policy_;
  WiringSurvey survey_;
  /// The hook's programs as last seen, also during a back-off.
  std::vector<std::uint32_t> attached_;
};

}  // namespace bpftrim
