#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/files.h"

namespace bpftrim {

/// An instruction of the compiled object.
struct SiteId {
  std::string function;
  std::uint32_t slot = 0;
  /// Only for a call that several maps may reach: which of them is meant.
  std::string map;
  auto operator<=>(const SiteId&) const = default;
};

/// What a map holds, and what the user says of it.
struct Snapshot {
  std::string map;
  /// Values by key. The zero elements of an array may be left out. The inner maps of a map of maps have one snapshot,
  /// as elf/inner_maps.h says.
  std::map<Bytes, Bytes> entries;
  /// Some entry of a per-CPU map does not have one value on all CPUs, so only the keys say anything.
  bool differs_by_cpu = false;
  /// It holds this before the first run, and ever after.
  bool is_frozen = false;
  /// No other program writes it, and a write through a memory mapping is announced like any other update.
  bool is_vouched = false;
  /// For an LRU map that programs update: an entry that a lookup has found outlasts this many insertions.
  std::uint32_t slack = 0;
  bool operator==(const Snapshot&) const = default;
};

/// How often each key was sampled at a site.
using KeyCounts = std::map<Bytes, std::uint32_t>;

/// All that a specialized object depends on, besides the compiled one. The same two always give the same bytes.
struct Specialization {
  std::vector<Snapshot> snapshots;
  /// All bytes of variables in `.rodata`, by name. They are also written into the result.
  std::map<std::string, Bytes> constants;
  std::map<SiteId, KeyCounts> traffic;
  /// Lookups to leave as they are, because a kernel refused their new code or it did not pay.
  std::set<SiteId> plain_sites;
  /// The names of functions that must not change.
  std::set<std::string> excluded;
  /// The maps whose key or value size the application changes. They are those that the `Specializer` was made with.
  std::set<std::string> resizable_maps;
  /// Whether it is planned as release 0.1 did, whose rewrite files must give the same bytes: only lookups that are
  /// surely in one map, a site guard for each written map, and the ISA level of any function of the object.
  bool is_first_edition = false;
  /// Lookups that sample their keys, and how many samples each keeps on each CPU: a power of two.
  std::set<SiteId> sampled;
  std::uint32_t ring_size = 1024;
  /// What the guard must hold, below 2^31. With zero it is derived from the snapshots.
  std::uint32_t version = 0;
  bool operator==(const Specialization&) const = default;
};

}  // namespace bpftrim
