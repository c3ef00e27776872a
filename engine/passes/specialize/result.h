#pragma once

#include "passes/specialize/object_plan.h"
#include "proof/specialize/unfolding.h"

namespace bpftrim {

/// The functions that have changed, by index.
using UnfoldedFunctions = std::map<std::size_t, UnfoldedFunction>;

/// The premises that the code depends on.
std::set<const SnapshotModel*> relied_on(const ObjectPlan& plan, const UnfoldedFunctions& functions);

/// With its private sections, its manifest and the given constants.
Object result_object(const ObjectPlan& plan, const UnfoldedFunctions& functions);

SpecializationReport result_report(const ObjectPlan& plan, const UnfoldedFunctions& functions);

}  // namespace bpftrim
