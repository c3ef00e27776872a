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
  /// All calls of a function, if each of them can pass a selector.
  [[nodiscard]] std::optional<std::vector<CodePoint>> selector_calls(std::size_t callee) const;
  /// The arguments of a call for a map, or why its code cannot change.
  [[nodiscard]] std::variant<LookupArguments, std::string> arguments_at(const AccessSite& site,
                                                                        const MapUse& use) const;
  /// A verifier drops a global function that it sees no run call. So it must still see the real lookup of a frozen map.
  [[nodiscard]] bool needs_fallback_test(const AccessSite& site, const SnapshotModel& model) const;

  /// Offsets in the state, which has a site guard for each model, a rate for each sampler, the counts of insertions of
  /// each written LRU map, and then the marks.
  [[nodiscard]] std::uint32_t site_guard_of(const SnapshotModel& model) const;
  [[nodiscard]] std::uint32_t sample_rate_of(std::size_t sampler) const;
  [[nodiscard]] std::uint32_t counters_of(const SnapshotModel& model) const;
  /// The private sections before a pass adds to them.
  [[nodiscard]] PrivateData empty_data() const;

  const ObjectSurvey& survey;
  const Specialization& specialization;
  /// Of the snapshots that have no obstacle.
  const std::vector<SnapshotModel> models;
  const GivenBytes constants;
  /// What the guard must hold.
  const std::uint32_t version;

 private:
  /// Where the counts of the first so many models end.
  [[nodiscard]] std::uint32_t end_of_counters(std::size_t model_count) const;
};

/// A probe reads the key more than once. So does a hash table, but an array has an element for each index that it
/// reads.
inline bool index_may_change(const SnapshotModel& model, const LookupArguments& arguments) {
  return model.is_array() && !arguments.is_key_private;
}

/// Whether a call can test or clear the guard of its key's entry: it and the new code must read the same key, and what
/// is kept across either needs spare slots.
inline bool can_use_entry_guards(const SnapshotModel& model, const AccessSite& site, const LookupArguments& arguments) {
  return arguments.is_key_private && (arguments.spare_slot || (site.access == MapAccess::Lookup && !model.needs_marks));
}

}  // namespace bpftrim
