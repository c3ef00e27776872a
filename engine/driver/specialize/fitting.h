#pragma once

#include <functional>

#include "passes/specialize/specializer.h"

namespace bpftrim {

/// Why a result will not do, if it will not: a kernel refuses a program that it takes as compiled.
using ResultObstacle = std::function<std::optional<std::string>(const Object& specialized)>;

/// Gives the sites of a report their `time_share`, if it can.
using SiteTimer = std::function<void(SpecializationReport&)>;

struct FittedSpecialization {
  /// Without the snapshots and the traffic that the result does not depend on.
  Specialization specialization;
  /// With the reports on all that was asked for.
  SpecializedObject result;
};

/// Specializes, and leaves sites as they are until there is no obstacle, those first that take the least time. Throws
/// InputError if there is one even then, as with constants under which a program does not load, and DeadlinePassed.
FittedSpecialization fit_specialization(Specializer& specializer, Specialization specialization,
                                        const ResultObstacle& obstacle, Deadline deadline = {},
                                        const SiteTimer& timer = {});

}  // namespace bpftrim
