#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proof/specialize/survey.h"

namespace bpftrim {

/// The keys whose bits under `mask` are those of `value`.
struct KeyClass {
  Bytes mask;
  Bytes value;

  static KeyClass any(std::size_t key_size) { return {Bytes(key_size), Bytes(key_size)}; }
  [[nodiscard]] bool has(ByteView key) const;
  /// The keys that are in both, if there are any.
  [[nodiscard]] std::optional<KeyClass> within(const KeyClass& other) const;
};

Bytes masked(ByteView key, ByteView mask);
Bytes without_bits(ByteView mask, ByteView bits);
int count_bits(ByteView mask);
/// Whether `mask` has every bit of `part`.
bool has_bits(ByteView mask, ByteView part);

/// What a lookup gives for the keys in `domain`: the value in the first group that has the key under its mask.
struct Lookups {
  struct Group {
    Bytes mask;
    /// Never empty. The values belong to the `SnapshotModel`.
    std::map<Bytes, const Bytes*> entries;
  };

  KeyClass domain;
  /// One, or for an LPM table one for each prefix length, the longest first.
  std::vector<Group> groups;

  [[nodiscard]] const Bytes* find(ByteView key) const;
  [[nodiscard]] std::size_t size() const;
  /// Leaves out all other keys, and the entries that only they can reach.
  void narrow(const KeyClass& keys);
};

/// What code may take from a snapshot while the guards hold. These are the rules of each kind of map, and the checker
/// trusts them.
struct SnapshotModel {
  /// Requires that there is no `snapshot_obstacle`.
  SnapshotModel(const MapUse& map_use, const Snapshot& snapshot);

  const MapUse* use = nullptr;
  /// An array has all of its elements, unless it is partial.
  std::map<Bytes, Bytes> entries;
  bool is_frozen = false;
  /// A copy may stand in for a value. Otherwise only the absence of a key is known.
  bool has_values = false;
  /// Programs update the map. Only entries that a probe copies are known, and only under guards of their own.
  bool is_written = false;
  /// They also write its values in place, or may. A copy will then do only where the result is known to be only read.
  bool is_written_in_place = false;
  /// Only entries that a probe copies are known: the map is written, or is too large an array to compare whole.
  bool is_partial = false;
  /// See `Snapshot::slack`.
  std::uint32_t slack = 0;
  /// A lookup protects its entry from eviction, until the next update. So the first hit of each entry must be real.
  bool needs_marks = false;
  /// The bits that are the same in all values.
  KeyClass uniform;

  [[nodiscard]] const MapShape& shape() const { return use->definition.shape; }
  [[nodiscard]] const std::string& name() const { return use->definition.name; }
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_lpm() const;
  /// The part of a key that the program passes, which follows that of the outer map if there is one.
  [[nodiscard]] std::uint32_t own_key_size() const { return shape().key_size - use->outer_key_size; }
  [[nodiscard]] std::uint32_t longest_prefix() const { return (own_key_size() - sizeof(std::uint32_t)) * 8; }
  /// The domain of an LPM table is the keys of one `prefix_length`, which is at most `longest_prefix`.
  [[nodiscard]] Lookups lookups(std::uint32_t prefix_length) const;
};

/// Why nothing may be taken from a snapshot, if the `excluded` functions must not change. Its entries do not matter.
std::optional<std::string> snapshot_obstacle(const ObjectSurvey& survey, const MapUse& use, const Snapshot& snapshot,
                                             const std::set<std::string>& excluded = {});

/// Whether it is an array of which only some elements are taken.
bool is_large_array(const MapDefinition& map);

/// Completes the entries of an array, unless it is large.
void add_zero_elements(const MapDefinition& map, std::map<Bytes, Bytes>& entries);

/// Throws InputError for entries that such a map cannot hold.
void validate_entries(const MapUse& use, const Snapshot& snapshot);

/// "router.bpf.c:77", or empty.
std::string source_of(const Object& object, const AccessSite& site);
/// "in router at router.bpf.c:77"
std::string place_of(const Object& object, const AccessSite& site);

}  // namespace bpftrim
