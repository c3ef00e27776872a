#include "proof/whole/execution/element_reuse.h"

#include "proof/whole/execution/map_model.h"

namespace bpftrim {
namespace {

std::string blind_changes_of(const MapTraits* map) {
  return "blind changes of " + (map == nullptr ? "any map" : "map " + map->definition.name);
}

const InputSource& element_notes(Paths& paths, const MapTraits& map, const std::string& what) {
  return paths.inputs.source(
      {.name = "map " + map.definition.name + ": " + what, .width = 0, .visibility = InputSource::Visibility::Private});
}

}  // namespace

ElementReuse::ElementReuse(Paths& paths, const MapTraits& map)
    : paths_(paths),
      map_(map),
      found_at_(element_notes(paths, map, "found at")),
      freed_at_(element_notes(paths, map, "freed at")) {}

void ElementReuse::note_blind_change(Paths& paths, const MapTraits* map) { paths.bump(blind_changes_of(map)); }

Term ElementReuse::evictions() {
  Diagrams& d = paths_.d;
  const Term blind = d.apply(Prim::Add, paths_.count(blind_changes_of(&map_)), paths_.count(blind_changes_of(nullptr)));
  return MapCall::evicts(map_) ? d.apply(Prim::Add, blind, paths_.count(updates_of(map_))) : blind;
}

Term ElementReuse::allocations() {
  // Other programs make updates wherever shared memory starts afresh.
  return paths_.d.plus(paths_.d.apply(Prim::Add, paths_.count(updates_of(map_)), paths_.count(tally::kShared)), 1);
}

void ElementReuse::note_found(const TermList& place) {
  WriteLog& log = paths_.behaviour.log;
  if (const Term now = evictions(); now != Terms::kFalse) log.write(paths_.state.guard, found_at_, place, now);
  if (log.writes().contains(&freed_at_)) log.write(paths_.state.guard, freed_at_, place, Terms::kFalse);
}

void ElementReuse::note_freed(const TermList& place) {
  paths_.behaviour.log.write(paths_.state.guard, freed_at_, place, allocations());
}

Term ElementReuse::may_be_reused(const TermList& place) {
  Diagrams& d = paths_.d;
  const WriteLog& log = paths_.behaviour.log;
  const Term guard = paths_.state.guard;
  const Term freed = log.read(guard, freed_at_, place);
  const Term is_refilled = d.select(freed, d.negate(d.equal(freed, allocations())), Terms::kFalse);
  return d.either(is_refilled, d.negate(d.equal(log.read(guard, found_at_, place), evictions())));
}

}  // namespace bpftrim
