#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bpf/environment.h"
#include "elf/btf/btf.h"

namespace bpftrim {

/// BPF_MAP_TYPE_ARENA, which older headers lack.
constexpr std::uint32_t kArenaMap = 33;

/// An initializer: a loader stores the program or the map with the index `target` under `key`.
struct MapSlot {
  std::uint32_t key = 0;
  std::uint32_t target = 0;
};

/// A map as the object declares it, for whichever loader it was written. What it does not state is zero.
struct MapDefinition {
  std::string name;
  MapShape shape;
  std::uint32_t max_entries = 0;
  std::uint32_t flags = 0;
  std::uint64_t extra = 0;
  BtfId key_type = 0;
  BtfId value_type = 0;
  /// For a map of maps, at most one element: the template of its inner maps.
  std::vector<MapDefinition> inner;
  /// The targets are indices of the object's functions in a program array, and of its maps in a map of maps.
  std::vector<MapSlot> slots;
  /// Whether a loader pins it, so that other objects share it.
  bool is_pinned = false;
  /// Whether it or its inner maps hold a lock, a timer or another field that the kernel manages.
  bool has_managed_fields = false;
  /// Whether they hold a work queue or task work, whose callbacks may sleep.
  bool has_deferred_work = false;
  /// Whether it is a struct of numbers in `maps`, as opposed to one that BTF describes.
  bool is_legacy = false;
  /// Whether it is the array that a loader makes of a section of global variables.
  bool is_section = false;
  /// Its place in the file.
  std::size_t section = 0;
  std::uint64_t offset = 0;

  [[nodiscard]] bool holds_maps() const;
  /// The sizes that a proof may assume of its inner maps. Legacy loaders disagree on which map is the template, so
  /// there they are unknown.
  [[nodiscard]] MapShape inner_sizes() const;
};

/// Global variables are the one entry of a map named after their section, such as ".bss", under four zero bytes. In a
/// per-CPU map the value is that of the CPU which runs the program. Queues, stacks and ring buffers have empty keys.
struct MapEntry {
  std::string map;
  Bytes key;
  Bytes value;
  bool operator==(const MapEntry&) const = default;
};

}  // namespace bpftrim
