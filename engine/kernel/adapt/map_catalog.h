#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "elf/source.h"
#include "kernel/loader/job.h"

namespace bpftrim {

/// Everything in an object that becomes a map, as declared, whichever loader it was written for. Fields that only
/// steer a loader, such as pinning and NUMA nodes, are left behind.
struct MapCatalog {
  /// The slots of a program array hold indices of the object's functions here.
  std::vector<MapSpec> specs;
  /// Indices into `specs`: of map definitions by section and offset, and of variables by section.
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> definitions;
  std::map<std::size_t, std::size_t> sections;
  /// The names of those that a loader pins, so that other objects share them.
  std::set<std::string> pinned;
};

MapCatalog catalog_maps(const Source& source);

bool holds_maps(const MapSpec& map);

/// What the inner map may be where only the application knows it, likeliest first, and never none. Programs tend to
/// use it alongside a map of the same shape, as a fallback or as its prototype.
std::vector<MapSpec> inner_map_guesses(const MapCatalog& maps);

}  // namespace bpftrim
