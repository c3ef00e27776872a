#pragma once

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
  static bool is_modelled(const MapTraits& map);
  /// Whether an update may take the element of another key.
  static bool evicts(const MapTraits& map);

  MapCall(Paths& paths, AddressSpace& memory, const MapTraits& map, const Destination& key);

  Term look_up();
  /// `flags` is BPF_ANY, BPF_NOEXIST or BPF_EXIST.
  Term update(const Destination& value, std::uint64_t flags);
  Term remove();

 private:
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_lru() const { return evicts(map_); }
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
  Term change_trie(const std::string& helper, RunEvent happening);

  Paths& paths_;
  Diagrams& d_;
  AddressSpace& memory_;
  const MapTraits& map_;
  std::string name_;
  /// These count the updates of this map, and the entries that were deleted.
  std::string updates_;
  std::string deletions_;
  TermList key_bytes_;
  /// In words.
  TermList key_;
};

}  // namespace bpftrim
