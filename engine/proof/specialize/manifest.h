#pragma once

#include "elf/object.h"
#include "include/bpftrim/manifest.h"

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
    /// With BPFTRIM_ENTRY_GUARDS: where they are in the state, and the hash of each listed entry.
    std::uint32_t entry_guards = 0;
    std::vector<std::uint64_t> hashes;

    [[nodiscard]] bool has_site_guard() const {
      return (flags & (BPFTRIM_LISTED_ONLY | BPFTRIM_UNWRITTEN)) == BPFTRIM_LISTED_ONLY;
    }
  };

  std::uint32_t version = 0;
  std::vector<Map> maps;
  std::uint32_t marks_offset = 0;
  std::uint32_t marks_size = 0;
};

/// The bytes at the start of the tables that a manifest of so many maps takes.
std::uint32_t manifest_size(std::size_t map_count);
/// Sets the count, the checksum and the hashes from the entries that count.
void add_up(Manifest::Map& map, const std::map<Bytes, Bytes>& entries);

}  // namespace bpftrim
