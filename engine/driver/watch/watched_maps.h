#pragma once

#include "driver/watch/live/identity.h"
#include "passes/specialize/specializer.h"

namespace bpftrim {

/// What the user says of maps, by name.
struct MapClaims {
  std::set<std::string> frozen;
  std::set<std::string> vouched;
  std::set<std::string> unsampled;
  /// Each is NAME=INSERTIONS.
  std::vector<std::string> slack;
};

/// Throws InputError for a frozen map that a program writes.
void validate(const MapClaims& claims, const Specializer& specializer);

/// Those of a live program's maps that can be specialized for, and their last snapshots.
class WatchedMaps {
 public:
  WatchedMaps(const Input& input, std::size_t program, const Specializer& specializer, const LiveMaps& maps,
              const MapClaims& claims, const std::vector<ObjectInstance>& instances);

  /// Those that are not frozen, and so need the guard. An inner map goes by "outer[]" and its key, as last read.
  [[nodiscard]] LiveMaps guarded() const;
  /// The name of the snapshot that one of those is in.
  static std::string snapshot_of(const std::string& guarded);
  /// Adds the inner maps of the named maps. Returns false if they are no longer those that were read.
  [[nodiscard]] bool add_inner_maps(std::set<std::string>& names) const;
  /// Why each of the other maps with lookups is left alone, as things stand.
  [[nodiscard]] std::map<std::string, std::string> left_alone() const;
  /// Those whose key or value size is not the declared one.
  [[nodiscard]] const std::set<std::string>& resized() const { return resized_; }

  void ignore_program(std::uint32_t id) { foreign_programs_.ignore(id); }
  /// Finds out anew which maps other programs may write.
  void look_around();
  /// Reads those that are `wanted` and not left alone, and forgets the others. Returns the ones that the control plane
  /// has changed since they were last read. Throws InputError if such a one is frozen.
  std::set<std::string> read(const std::function<bool(const std::string&)>& wanted);
  [[nodiscard]] std::vector<Snapshot> snapshots() const;
  /// Of a large array or a large connection table, only keys that were sampled of late are read.
  void note_samples(const std::string& map, const KeyCounts& keys);
  /// Joins the sampled keys that an LPM table cannot tell apart, as its fast path does.
  [[nodiscard]] KeyCounts coarsened(const std::string& map, KeyCounts keys) const;

 private:
  struct Table {
    const MapUse& use;
    LiveMap live;
    Snapshot snapshot;
    /// Nothing but a look at all loaded programs tells that none writes it.
    bool needs_look = false;
    bool is_read = false;
    /// If `live` is their map of maps.
    std::map<Bytes, LiveMap> inner_maps;
    /// The later samples are also among all.
    std::set<Bytes> samples;
    std::set<Bytes> later_samples;

    [[nodiscard]] bool has_too_many_maps() const;
    void read();
  };

  [[nodiscard]] bool is_shared(const Table& table) const;

  std::map<std::string, Table> tables_;
  std::map<std::string, std::string> obstacles_;
  std::set<std::string> resized_;
  ForeignPrograms foreign_programs_;
};

}  // namespace bpftrim
