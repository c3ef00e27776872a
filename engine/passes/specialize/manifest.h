#pragma once

#include <optional>
#include <string>
#include <vector>

#include "elf/object.h"

namespace bpftrim {

/// What include/bpftrim/manifest.h describes, as values.
struct Manifest {
  struct Map {
    std::string name;
    MapShape shape;
    std::uint32_t flags = 0;
    std::uint32_t count = 0;
    std::uint64_t checksum = 0;
    std::vector<Bytes> listed_keys;
    std::uint32_t site_guard = 0;
  };

  std::uint32_t version = 0;
  std::vector<Map> maps;
  std::uint32_t marks_offset = 0;
  std::uint32_t marks_size = 0;
};

/// The bytes at the start of the tables that a manifest of so many maps takes.
std::uint32_t manifest_size(std::size_t map_count);
/// Writes it there, and appends its names and keys.
void write_manifest(const Manifest& manifest, Bytes& tables);
/// Sets the count and the checksum from the entries that count.
void add_up(Manifest::Map& map, const std::map<Bytes, Bytes>& entries);

/// Nothing for an object that is not specialized. Throws InputError for a damaged manifest, or one of a later format.
std::optional<Manifest> read_manifest(const Object& object);

/// The first map that the object was specialized for and that does not hold that in `entries`, if there is one.
std::optional<std::string> mismatched_map(const Object& object, const std::vector<MapEntry>& entries);

/// For test runs, whose maps are filled first: the object with guards that hold from the start, and with the
/// samplers' rates set, by their offsets.
Object armed(const Object& object, const std::map<std::uint32_t, std::uint32_t>& sample_rates = {});

}  // namespace bpftrim
