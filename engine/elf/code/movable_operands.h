#pragma once

#include "elf/code/data_places.h"
#include "elf/names.h"

namespace bpftrim {

/// The immediate of a site, if it says no more than where something lies in this build.
struct MovableSite {
  /// What it names. Equal for the sites of a function that name one thing.
  std::string identity;
  /// How far into that it points.
  std::int32_t offset = 0;
};

/// Finds those of a lifted function, by slot. Fills in the `Reference::targets` of the function, with names from
/// `names`, and its `Function::Movable`, except for the fingerprint.
std::map<std::uint32_t, MovableSite> find_movable_sites(Object::Contents& contents, std::size_t function,
                                                        const DataPlaces& places, NamePool& names);

}  // namespace bpftrim
