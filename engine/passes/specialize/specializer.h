#pragma once

#include "passes/specialize/report.h"
#include "passes/specialize/sampling.h"
#include "proof/specialize/survey.h"
#include "smt/solver.h"
#include "support/deadline.h"

namespace bpftrim {

struct SpecializedObject {
  /// Proved, and not yet optimized. Its guards start off. If nothing could be done, it is the compiled object.
  Object object;
  SpecializationReport report;
  /// Those of `Specialization::sampled` that could be placed.
  std::vector<Sampler> samplers;
};

/// The partial evaluator. It specializes one object any number of times. It needs no kernel, and its results do not
/// depend on the clock. One thread may use it at a time.
class Specializer {
 public:
  explicit Specializer(Object object, const std::set<std::string>& resizable_maps = {})
      : survey_(std::move(object), resizable_maps) {}
  ~Specializer() = default;
  Specializer(const Specializer&) = delete;
  Specializer& operator=(const Specializer&) = delete;

  [[nodiscard]] const Object& object() const { return survey_.object; }
  /// One for each of the object's maps, and one for the inner maps of each map of maps.
  [[nodiscard]] const std::vector<MapUse>& uses() const { return survey_.uses; }

  /// Why no snapshot of this map is of any use, if none is. Of `snapshot`, the entries do not matter.
  [[nodiscard]] std::optional<std::string> obstacle(const Snapshot& snapshot) const;
  /// Throws InputError for a map or a constant that the object lacks, for entries that do not fit their map, and for a
  /// frozen map that a program writes.
  void validate(const Specialization& specialization) const;
  /// The lookups whose traffic can make a difference. Those of small maps cannot.
  [[nodiscard]] std::set<SiteId> sites_to_sample(const Specialization& specialization) const;

  /// Throws as `validate` does, Refused or TimedOut if the checker does not prove the result, and DeadlinePassed.
  [[nodiscard]] SpecializedObject specialize(const Specialization& specialization, Deadline deadline = {});

 private:
  ObjectSurvey survey_;
  VerdictCache verdicts_;
  Solver solver_{verdicts_, kReplayEffort};
};

}  // namespace bpftrim
