#pragma once

#include <span>
#include <vector>

#include "kernel/loader/map_set.h"

namespace bpftrim {

/// The maps, with the entries for global variables as their initial content: constants must be set before a load.
/// Throws InputError for an entry that names no map, has the wrong size, or stands for a descriptor.
std::vector<MapSpec> with_globals(std::vector<MapSpec> maps, const std::vector<MapEntry>& entries);

/// Applies the initializers, and stores the other entries. A per-CPU value goes to every CPU.
void fill_maps(MapSet& maps, const std::vector<MapEntry>& entries, std::span<const Descriptor> programs);

/// As `TestRun::maps`. Empties queues, stacks and ring buffers.
std::vector<MapEntry> dump_maps(MapSet& maps, int cpu);

}  // namespace bpftrim
