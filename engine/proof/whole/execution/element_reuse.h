#pragma once

#include "proof/whole/execution/paths.h"

// A hash map takes no grace period before it uses an element again. One that was deleted or replaced is the first that
// the next update fills, and an update of an LRU map may take any element at all. A pointer from before then leads to
// another key's value.

namespace bpftrim {

/// The history of the elements of one hash map. A place is a key and a generation, as leaves or as choices among them.
class ElementReuse {
 public:
  ElementReuse(Paths& paths, const MapTraits& map);

  /// The tally of the updates that the model of a map follows.
  static std::string updates_of(const MapTraits& map) { return "updates of map " + map.definition.name; }
  /// Notes an update or a delete that it does not follow. Null stands for a map in a map, which may be any.
  static void note_blind_change(Paths& paths, const MapTraits* map);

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
  const MapTraits& map_;
  /// These hold the counts as they were.
  const InputSource& found_at_;
  const InputSource& freed_at_;
};

}  // namespace bpftrim
