#pragma once

#include <optional>
#include <string>

#include "elf/maps.h"

// The inner maps of a map of maps have no names. Together they count as one map, "outer[]", in which a key is the
// key of an inner map in the outer one, followed by a key of that inner map.

namespace bpftrim {

inline std::string inner_name(const std::string& outer) { return outer + "[]"; }

/// Nothing unless the name is that of inner maps.
inline std::optional<std::string> outer_name(const std::string& name) {
  return name.ends_with("[]") ? std::optional(name.substr(0, name.size() - 2)) : std::nullopt;
}

/// What the object does not surely declare of them is zero.
inline MapDefinition inner_maps_of(const MapDefinition& outer) {
  MapDefinition inner;
  if (outer.inner_sizes().key_size != 0 && outer.shape.key_size != 0) {
    inner = outer.inner.front();
    inner.shape.key_size += outer.shape.key_size;
  }
  inner.name = inner_name(outer.name);
  inner.has_managed_fields = outer.has_managed_fields;
  // Each has a size of its own.
  inner.max_entries = 0;
  return inner;
}

}  // namespace bpftrim
