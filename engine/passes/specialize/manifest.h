#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proof/specialize/manifest.h"

namespace bpftrim {

/// Nothing for an object that is not specialized. Throws InputError for a damaged manifest, or one of a later format.
std::optional<Manifest> read_manifest(const Object& object);

/// The first map that the object was specialized for and that does not hold that in `entries`, if there is one.
std::optional<std::string> mismatched_map(const Object& object, const std::vector<MapEntry>& entries);

/// For test runs, whose maps are filled first: the object with guards that hold from the start, and with the
/// samplers' rates set, by their offsets.
Object armed(const Object& object, const std::map<std::uint32_t, std::uint32_t>& sample_rates = {});

}  // namespace bpftrim
