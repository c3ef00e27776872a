#pragma once

#include <optional>
#include <vector>

#include "kernel/loader/job.h"

namespace bpftrim {

/// Fills in what an application would set before loading, and shrinks the maps as far as makes no difference: to the
/// verifier without a trial, and to the trial with one. It looks at no code, so an object and its optimized form get
/// the same maps.
void fit_maps(std::vector<MapSpec>& maps, const std::optional<Trial>& trial);

}  // namespace bpftrim
