#pragma once

#include <variant>

#include "proof/specialize/constants.h"
#include "proof/specialize/fragment.h"

namespace bpftrim {

/// Throws InputError unless the object can be specialized, and the snapshots and the constants fit it.
void validate_specialization(const ObjectSurvey& survey, const Specialization& specialization);

/// What the proof of a specialization takes for granted. All of it follows from the object and from what the user gave,
/// so no pass has a say in it. It points into its arguments.
struct SpecializationGoal {
  /// Throws as `validate_specialization` does.
  SpecializationGoal(const ObjectSurvey& object_survey, const Specialization& given);

  /// Whether a function is understood, and not excluded.
  [[nodiscard]] bool may_change(std::size_t function) const;
  /// The arguments of a lookup, or why its code cannot change.
  [[nodiscard]] std::variant<LookupArguments, std::string> arguments_at(const AccessSite& site,
                                                                        const MapUse& use) const;
  /// A verifier drops a global function that it sees no run call. So it must still see the real lookup of a frozen map.
  [[nodiscard]] bool needs_fallback_test(const AccessSite& site, const SnapshotModel& model) const;

  /// Offsets in the state, which has a site guard for each model, then a rate for each sampler, and then the marks.
  [[nodiscard]] std::uint32_t site_guard_of(const SnapshotModel& model) const;
  [[nodiscard]] std::uint32_t sample_rate_of(std::size_t sampler) const;
  /// The private sections before a pass adds to them.
  [[nodiscard]] PrivateData empty_data() const;

  const ObjectSurvey& survey;
  const Specialization& specialization;
  /// Of the snapshots that have no obstacle.
  const std::vector<SnapshotModel> models;
  const GivenBytes constants;
  /// What the guard must hold.
  const std::uint32_t version;
};

/// A probe reads the key more than once. So does a hash table, but an array has an element for each index that it
/// reads.
inline bool index_may_change(const SnapshotModel& model, const LookupArguments& arguments) {
  return model.is_array() && !arguments.key_in_frame;
}

}  // namespace bpftrim
