#include "proof/whole/execution/map_model.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <cerrno>

namespace bpftrim {
namespace {

constexpr std::size_t kWord = 8;
using Range = InputSource::Range;
using Visibility = InputSource::Visibility;

std::string key_text(std::span<const std::uint64_t> words, std::size_t size) {
  Bytes bytes;
  for (std::size_t i = 0; i < size && i / kWord < words.size(); ++i)
    bytes.push_back(words[i / kWord] >> (8 * (i % kWord)));
  return fmt::format("{:02x}", fmt::join(bytes, " "));
}

std::string blind_changes_of(const MapDefinition* map) {
  return "blind changes of " + (map == nullptr ? "any map" : "map " + map->name);
}

const InputSource& element_notes(Paths& paths, const MapDefinition& map, const std::string& what) {
  return paths.inputs.source(
      {.name = "map " + map.name + ": " + what, .width = 0, .visibility = InputSource::Visibility::Private});
}

}  // namespace

bool MapCall::is_modelled(const MapDefinition& map) {
  const MapShape& shape = map.shape;
  return has_plain_values(shape.type) && shape.key_size != 0 && shape.key_size <= kStackSize && shape.value_size != 0;
}

MapCall::MapCall(Paths& paths, AddressSpace& memory, const MapDefinition& map, const Destination& key)
    : paths_(paths),
      d_(paths.d),
      memory_(memory),
      map_(map),
      name_("map " + map.name),
      updates_(ElementReuse::updates_of(map)),
      deletions_("deletions from " + name_),
      key_bytes_(memory.read(key, map.shape.key_size)) {
  constexpr std::size_t kMostKeys = 4 * Diagrams::kMostLeaves;
  for (std::size_t at = 0; at < key_bytes_.size(); at += kWord) {
    key_.push_back(memory.word_of(std::span(key_bytes_).subspan(at, std::min(kWord, key_bytes_.size() - at))));
    if (d_.cases(paths.state.guard, key_).size() <= kMostKeys) continue;
    for (Term& word : key_) word = d_.bounded(paths.state.guard, word, 1);
  }
}

bool MapCall::is_trie() const { return map_.shape.type == BPF_MAP_TYPE_LPM_TRIE; }

const InputSource& MapCall::keyed(InputSource source, const std::string& what) {
  source.name = fmt::format("{}: {}", name_, what);
  source.label = [name = name_, what, size = key_bytes_.size()](const Numbers& at) {
    return in_epoch(fmt::format("{}, key {}: {}", name, key_text(std::span(at).subspan(1), size), what), at[0]);
  };
  return paths_.inputs.source(std::move(source));
}

const InputSource& MapCall::values() {
  InputSource source{.width = 8, .is_memory = true, .extent = map_.shape.value_size};
  if (!is_trie()) return keyed(std::move(source), "value");
  source.name = name_ + ": value";
  source.label = [name = name_](const Numbers& at) {
    return in_epoch(fmt::format("{}, entry {}: value", name, at[1]), at[0]);
  };
  return paths_.inputs.source(std::move(source));
}

const InputSource& MapCall::presence() { return keyed({.width = 1}, "present"); }

const InputSource& MapCall::changes() {
  return keyed({.width = 0, .visibility = Visibility::Hidden}, "times replaced");
}

const InputSource& MapCall::evictions() {
  return keyed({.width = 1, .range = Range::Usual, .visibility = Visibility::Hidden}, "evicted");
}

TermList MapCall::at_epoch(const TermList& key) {
  TermList address{paths_.count(counter::kShared)};
  address.insert(address.end(), key.begin(), key.end());
  return address;
}

TermList MapCall::at_update(const TermList& key) {
  TermList address = at_epoch(key);
  address.push_back(paths_.count(updates_));
  return address;
}

TermList MapCall::place_of(const TermList& key) {
  const Term unseen = paths_.per_case({paths_.count(counter::kShared)}, [&](const TermList& epoch) {
    return epoch[0] == Terms::kFalse
               ? Terms::kFalse
               : paths_.inputs.read(keyed({.range = Range::Usual}, "replaced by others"), at_epoch(key));
  });
  TermList place = key;
  place.push_back(d_.apply(Prim::Add, unseen, paths_.behaviour.log.read(paths_.state.guard, changes(), at_epoch(key))));
  return place;
}

Term MapCall::is_present(const TermList& key) {
  const Term guard = paths_.state.guard;
  const WriteLog& log = paths_.behaviour.log;
  if (is_array()) {
    const std::uint32_t declared = map_.max_entries;
    const bool is_longer = paths_.setting.precautions->resized_maps.longer.contains(map_.name);
    // A constant key beyond the end shows that the application makes the array longer.
    if (!is_longer && !paths_.inputs.is_concrete() && d_.value_of(key[0]).value_or(0) >= declared)
      throw ResizedMapFound({.longer = {map_.name}});
    const InputSource& length = paths_.inputs.source(
        {.name = name_ + ": max_entries", .width = 32, .usual = [usual = d_.constant(declared)](const TermList&) {
           return usual;
         }});
    const Term size = is_longer ? paths_.inputs.read(length) : d_.constant(declared);
    return d_.apply(Prim::ULt, key[0], size);
  }
  const Term is_stored =
      d_.equal(log.read(guard, presence(), is_trie() ? at_update(key) : at_epoch(key)), Terms::kTrue);
  if (!is_lru()) return is_stored;
  // Any update may evict any other key.
  return d_.both(is_stored, paths_.per_case({paths_.count(updates_)}, [&](const TermList& count) {
    if (count[0] == Terms::kFalse) return Terms::kTrue;
    return d_.equal(log.read(paths_.state.guard, evictions(), at_update(key)), Terms::kFalse);
  }));
}

Term MapCall::pointer_to(const TermList& key) {
  TermList place = key;
  if (is_trie()) {
    // Any two keys may match one prefix.
    place = {paths_.inputs.read(keyed({.width = 32}, "matching entry"), at_update(key))};
  } else if (!is_array()) {
    paths_.behaviour.hash_maps[&values()] = {&presence(), &changes()};
    place = place_of(key);
    ElementReuse(paths_, map_).note_found(place);
  }
  const bool is_hashed = !is_trie() && !is_array();
  return paths_.per_case(place, [&](const TermList& leaves) {
    return memory_.base_of(
        "a value of " + name_,
        {.kind = Region::Kind::Shared, .source = &values(), .place = leaves, .map = &map_, .may_be_reused = is_hashed});
  });
}

Term MapCall::look_up() {
  return paths_.per_case(key_, [&](const TermList& key) {
    const Term is_found = is_present(key);
    Term pointer = Terms::kFalse;
    paths_.when(is_found, [&] {
      pointer = pointer_to(key);
      if (!is_lru()) return;
      // A hit keeps the key from being evicted.
      const InputSource& uses = keyed({.width = 0, .visibility = Visibility::Hidden}, "recently used");
      paths_.behaviour.log.write(paths_.state.guard, uses, at_update(key), Terms::kTrue);
    });
    return d_.choose(is_found, pointer, Terms::kFalse);
  });
}

/// Some kernels leave the upper half of a map's error as it falls.
Term MapCall::error(int number) {
  const InputSource& upper = paths_.inputs.source(
      {.name = "upper half of an error", .width = 32, .range = Range::Usual, .usual = [d = &d_](const TermList&) {
         return d->constant(UINT32_MAX);
       }});
  return d_.apply(Prim::Or, d_.apply(Prim::Shl, paths_.inputs.read(upper), d_.constant(32)),
                  d_.constant(static_cast<std::uint32_t>(-number)));
}

void MapCall::next_generation(const TermList& key) {
  WriteLog& log = paths_.behaviour.log;
  const TermList address = at_epoch(key);
  ElementReuse(paths_, map_).note_freed(place_of(key));
  log.write(paths_.state.guard, changes(), address, d_.plus(log.read(paths_.state.guard, changes(), address), 1));
}

Term MapCall::change_trie(const std::string& helper, RunEvent event) {
  event.name = fmt::format("{} on {}", helper, name_);
  event.bytes.insert(event.bytes.begin(), key_bytes_.begin(), key_bytes_.end());
  paths_.raise(event);
  paths_.bump(updates_);
  // The entry that it replaces must hold the same in both programs.
  paths_.bump(counter::kShared);
  paths_.behaviour.is_overapproximate = true;
  return paths_.result_of({.name = event.name, .range = Range::Status});
}

/// Whether an update finds room, and what it evicts, goes by its number. That is right only for programs that have
/// added and deleted alike before it, so both must make the same notes.
void MapCall::note_need_of_room(const TermList& key) {
  TermList address = at_update(key);
  address.push_back(paths_.count(deletions_));
  paths_.behaviour.log.write(paths_.state.guard,
                             keyed({.width = 0, .visibility = Visibility::Hidden}, "room for an update"), address,
                             Terms::kTrue);
}

Term MapCall::update(const Destination& value, std::uint64_t flags) {
  const TermList bytes = memory_.read(value, map_.shape.value_size);
  memory_.publish(key_bytes_);
  memory_.publish(bytes);
  if (is_trie()) return change_trie("bpf_map_update_elem", {.arguments = {d_.constant(flags)}, .bytes = bytes});
  // A full map, or a lack of memory.
  const Term failure = is_array() ? Terms::kFalse : paths_.result_of({.name = updates_, .range = Range::Status});
  if (is_lru()) note_need_of_room(key_);
  return paths_.per_case(key_, [&](const TermList& key) {
    const Term was_present = is_present(key);
    if (!is_array() && !is_lru() && flags != BPF_EXIST)
      paths_.when(d_.negate(was_present), [&] { note_need_of_room(key); });
    Term status = failure;
    if (flags == BPF_NOEXIST) status = d_.choose(was_present, error(EEXIST), status);
    if (flags == BPF_EXIST || is_array()) status = d_.choose(was_present, status, error(is_array() ? E2BIG : ENOENT));
    paths_.when(d_.equal(status, Terms::kFalse), [&] {
      const std::uint32_t type = map_.shape.type;
      WriteLog& log = paths_.behaviour.log;
      if (type == BPF_MAP_TYPE_HASH || type == BPF_MAP_TYPE_LRU_HASH)
        paths_.when(was_present, [&] { next_generation(key); });
      if (!is_array()) log.write(paths_.state.guard, presence(), at_epoch(key), Terms::kTrue);
      if (is_lru()) {
        paths_.when(d_.negate(was_present), [&] { next_generation(key); });
        log.write(paths_.state.guard, evictions(), at_update(key), Terms::kFalse);
      }
      paths_.per_case({pointer_to(key)}, [&](const TermList& pointer) {
        memory_.write(memory_.locate(pointer[0]), bytes);
        return Terms::kFalse;
      });
    });
    return status;
  });
}

Term MapCall::remove() {
  if (is_trie()) return change_trie("bpf_map_delete_elem", {});
  if (is_array()) return error(EINVAL);
  return paths_.per_case(key_, [&](const TermList& key) {
    const Term was_present = is_present(key);
    paths_.when(was_present, [&] {
      next_generation(key);
      paths_.bump(deletions_);
      paths_.behaviour.log.write(paths_.state.guard, presence(), at_epoch(key), Terms::kFalse);
    });
    return d_.choose(was_present, Terms::kFalse, error(ENOENT));
  });
}

ElementReuse::ElementReuse(Paths& paths, const MapDefinition& map)
    : paths_(paths),
      map_(map),
      found_at_(element_notes(paths, map, "found at")),
      freed_at_(element_notes(paths, map, "freed at")) {}

void ElementReuse::note_blind_change(Paths& paths, const MapDefinition* map) { paths.bump(blind_changes_of(map)); }

Term ElementReuse::evictions() {
  Diagrams& d = paths_.d;
  const Term blind = d.apply(Prim::Add, paths_.count(blind_changes_of(&map_)), paths_.count(blind_changes_of(nullptr)));
  return evicts_entries(map_.shape.type) ? d.apply(Prim::Add, blind, paths_.count(updates_of(map_))) : blind;
}

Term ElementReuse::allocations() {
  // Other programs make updates wherever shared memory starts afresh.
  return paths_.d.plus(paths_.d.apply(Prim::Add, paths_.count(updates_of(map_)), paths_.count(counter::kShared)), 1);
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
