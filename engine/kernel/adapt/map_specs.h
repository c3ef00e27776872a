#pragma once

#include <optional>
#include <vector>

#include "kernel/loader/job.h"

namespace bpftrim {

/// The object's maps as declared, and then its data maps. The slots of a program array still hold indices of functions.
std::vector<MapSpec> map_specs(const Object& object);

/// The index among those of the map that holds a section's variables.
std::optional<std::size_t> map_of_section(const Object& object, std::size_t section);

/// What the inner map may be where only the application knows it, likeliest first, and never none. Programs tend to
/// use it alongside a map of the same shape, as a fallback or as its prototype.
std::vector<MapSpec> inner_map_guesses(const Object& object);

/// Fills in what an application would set before loading, and shrinks the maps as far as makes no difference: to the
/// verifier without a trial, and to the trial with one. It looks at no code, so an object and its optimized form get
/// the same maps. With `has_long_arrays`, arrays keep 64 times as much of their start for the verifier.
void fit_maps(std::vector<MapSpec>& maps, const std::optional<Trial>& trial, bool has_long_arrays);

/// Whether it is an array that a load gets only the start of, or holds such arrays.
bool is_cut_for_loading(const MapSpec& map);

}  // namespace bpftrim
