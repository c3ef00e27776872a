#pragma once

#include <optional>
#include <vector>

#include "kernel/loader/job.h"

namespace bpftrim {

/// Fills in what an application would set before loading, and shrinks the maps as far as makes no difference: to the
/// verifier without a trial, and to the trial with one. It looks at no code, so an object and its optimized form get
/// the same maps. With `has_long_arrays`, arrays keep 64 times as much of their start for the verifier.
void fit_maps(std::vector<MapSpec>& maps, const std::optional<Trial>& trial, bool has_long_arrays);

/// Whether it is an array that a load gets only the start of, or holds such arrays.
bool is_cut_for_loading(const MapSpec& map);

}  // namespace bpftrim
