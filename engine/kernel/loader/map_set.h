#pragma once

#include <linux/bpf.h>

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "kernel/loader/job.h"
#include "support/descriptor.h"

namespace bpftrim {

/// The maps of a job. Each is created when first asked for, so one that the kernel lacks fails only its own users.
class MapSet {
 public:
  explicit MapSet(std::vector<MapSpec> specs) : specs_(std::move(specs)), maps_(specs_.size()) {}

  [[nodiscard]] const std::vector<MapSpec>& specs() const { return specs_; }
  [[nodiscard]] bool exists(std::size_t index) const { return static_cast<bool>(maps_.at(index)); }

  /// The object's BTF in the kernel, for maps created from now on. Locks, timers and kptrs in values need it.
  void use_btf(int fd);

  /// The descriptor of a map. Throws Refusal if the kernel does not create it.
  int fd(std::size_t index);

  struct InnerMap {
    MapSpec spec;
    Descriptor map;
  };
  /// Creates an inner map with room for so many entries. It goes by the index of its map of maps, and its key there.
  const InnerMap& add_inner(std::size_t outer, const Bytes& key, std::size_t entries);
  [[nodiscard]] const std::map<std::pair<std::size_t, Bytes>, InnerMap>& inner_maps() const { return inner_maps_; }

  /// The instructions with descriptors in place of map indices.
  std::vector<bpf_insn> bind(std::span<const bpf_insn> insns);

  /// Drops the maps that remember their first user and refuse programs unlike it.
  void forget_owners();

 private:
  [[nodiscard]] Descriptor create(const MapSpec& spec) const;

  std::vector<MapSpec> specs_;
  std::vector<Descriptor> maps_;
  std::map<std::pair<std::size_t, Bytes>, InnerMap> inner_maps_;
  Descriptor btf_;
};

/// The maps, with the entries for global variables as their initial content: constants must be set before a load.
/// Throws InputError for an entry that names no map, has the wrong size, or stands for a descriptor.
std::vector<MapSpec> with_globals(std::vector<MapSpec> maps, const std::vector<MapEntry>& entries);

/// Applies the initializers, and stores the other entries. A per-CPU value goes to every CPU. An entry of a map
/// of maps stands for a new inner map, whatever its value, and those of elf/inner_maps.h go into such maps.
void fill_maps(MapSet& maps, const std::vector<MapEntry>& entries, std::span<const int> programs);

/// As `TestRun::maps`. Empties queues, stacks and ring buffers.
std::vector<MapEntry> dump_maps(MapSet& maps, int cpu);

}  // namespace bpftrim
