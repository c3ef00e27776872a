#pragma once

#include <functional>

#include "passes/specialize/specializer.h"

namespace bpftrim {

/// Why a result will not do, if it will not: a kernel refuses a program that it takes as compiled.
using ResultObstacle = std::function<std::optional<std::string>(const Object& specialized)>;

struct FittedSpecialization {
  /// Without the snapshots and the traffic that the result does not depend on.
  Specialization specialization;
  /// With the reports on all that was asked for.
  SpecializedObject result;
};

/// Specializes, and leaves sites as they are until there is no obstacle. Throws InputError if there is one even then,
/// as with constants under which a program does not load, and DeadlinePassed.
FittedSpecialization fit_specialization(Specializer& specializer, Specialization specialization,
                                        const ResultObstacle& obstacle, Deadline deadline = {});

}  // namespace bpftrim
