#pragma once

#include "bpf/helpers.h"
#include "proof/whole/execution/address_space.h"

// Maps are tables from the bytes of a key to a value, so two lookups of equal keys give one pointer however the keys
// were made, and a lookup sees the updates before it.
//
// An update of a hash map puts a new element in the place of the old one, to which pointers may still lead. So the
// address of a value holds a generation, which counts the times that its key was replaced or deleted.

namespace bpftrim {

/// One call of bpf_map_lookup_elem, bpf_map_update_elem or bpf_map_delete_elem.
class MapCall {
 public:
  /// Whether the map has a model. Calls on other maps are ordered events.
  static bool is_modelled(const MapDefinition& map);

  MapCall(Paths& paths, AddressSpace& memory, const MapDefinition& map, const Destination& key);

  Term look_up();
  /// `flags` is BPF_ANY, BPF_NOEXIST or BPF_EXIST.
  Term update(const Destination& value, std::uint64_t flags);
  Term remove();

 private:
  [[nodiscard]] bool is_array() const { return is_plain_array(map_.shape.type); }
  [[nodiscard]] bool is_lru() const { return evicts_entries(map_.shape.type); }
  [[nodiscard]] bool is_trie() const;

  /// A source whose arguments are an epoch, the words of a key, and perhaps more.
  const InputSource& keyed(InputSource source, const std::string& what);
  const InputSource& values();
  const InputSource& presence();
  const InputSource& changes();
  const InputSource& evictions();
  TermList at_epoch(const TermList& key);
  /// For what holds only until the next update.
  TermList at_update(const TermList& key);
  /// Of a hash map's key: its words and its generation.
  TermList place_of(const TermList& key);
  Term is_present(const TermList& key);
  Term pointer_to(const TermList& key);
  void next_generation(const TermList& key);
  void note_need_of_room(const TermList& key);
  Term error(int number);
  Term change_trie(const std::string& helper, RunEvent event);

  Paths& paths_;
  Diagrams& d_;
  AddressSpace& memory_;
  const MapDefinition& map_;
  std::string name_;
  /// These count the updates of this map, and the entries that were deleted.
  std::string updates_;
  std::string deletions_;
  TermList key_bytes_;
  /// In words.
  TermList key_;
};

/// A hash map takes no grace period before it uses an element again. One that was deleted or replaced is the first that
/// the next update fills, and an update of an LRU map may take any element at all. A pointer from before then leads to
/// another key's value.
///
/// This is the history of the elements of one hash map. A place is a key and a generation, as leaves or as choices
/// among them.
class ElementReuse {
 public:
  ElementReuse(Paths& paths, const MapDefinition& map);

  /// The counter of the updates that the model of a map follows.
  static std::string updates_of(const MapDefinition& map) { return "updates of map " + map.name; }
  /// Notes an update or a delete that it does not follow. Null stands for a map in a map, which may be any.
  static void note_blind_change(Paths& paths, const MapDefinition* map);

  /// The element is in the map now.
  void note_found(const TermList& place);
  /// It has just left the map.
  void note_freed(const TermList& place);
  /// Holds where it may have become another key's since it was found.
  Term may_be_reused(const TermList& place);

 private:
  /// Counts what may take an element that is still in the map.
  Term evictions();
  /// Counts what may take an element that is free, from 1.
  Term allocations();

  Paths& paths_;
  const MapDefinition& map_;
  /// These hold the counts as they were.
  const InputSource& found_at_;
  const InputSource& freed_at_;
};

}  // namespace bpftrim
