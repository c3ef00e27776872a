// Calls that only repeat a lookup. The machine remembers each lookup by its map, the terms of its key and its result,
// until a line runs that may change any map. `Fact::Kind::Entry` carries that past a cut. A call that the step removes
// raises no event, and the proof must show that it names a remembered entry:
//
//       r0 = lookup(flows, key)
//       if r0 == 0 goto L1
//       *(u64 *)(r0 + 0) = r7
//       r0 = update(flows, key, r0, BPF_EXIST)         becomes r0 = 0
//
// A second lookup gives what the first did. In an LRU map it marks an element that is marked already.
//
// An update with the entry's own value copies that onto itself in an array or a per-CPU hash. A plain hash copies it
// into a new element, which takes the place of the old one. Only a pointer to the old one can tell, so neither the
// function nor a caller may go on to use any pointer that could be one. An LRU map first takes a free element, and may
// evict others for that. Only the per-CPU kind does not, under BPF_EXIST.
//
// The kernel may fail such an update for want of memory, or because the interrupted code holds its lock. It then
// changes nothing either. The model takes it to succeed.

#include "proof/step/map_entries.h"

#include <linux/bpf.h>

#include <algorithm>

#include "bpf/later_reads.h"
#include "proof/step/call_models.h"
#include "proof/step/machine.h"

namespace bpftrim {

std::optional<EntryName> entry_named_by(const Insn& call, const TypeState& types, const Environment& environment) {
  const Helper::Model model = helper_of(call).model;
  if ((model != Helper::Model::LooksUp && model != Helper::Model::UpdatesMap) || !types.regs[1].is_exact(kind::kMap))
    return std::nullopt;
  const auto map = static_cast<RefId>(types.regs[1].value);
  const MapShape& shape = environment.reference(map).map;
  if (!has_plain_values(shape.type) || shape.key_size == 0 || shape.key_size > kStackSize) return std::nullopt;
  const auto size = static_cast<int>(shape.key_size);
  const std::optional<int> begin = buffer_in_frame(types.regs[2], size);
  if (!begin) return std::nullopt;
  // The application may have made the key larger. The span after the key's own has the bytes that it would then take.
  const Footprint footprint = footprint_of(call, types, environment);
  const bool is_adjoined = footprint.spans().size() > 1 && footprint.spans()[1].is_precaution;
  return EntryName{map, *begin, size + (is_adjoined ? footprint.spans()[1].size : 0)};
}

bool may_change_entries(const Insn& insn) {
  // What orders memory may be there to wait for another processor's update.
  if (insn.op == Op::Atomic) return (insn.imm & atomic_op::kFetch) != 0;
  const Helper& helper = helper_of(insn);
  if (insn.op != Op::Call || helper.model == Helper::Model::LooksUp) return false;
  return !helper.prototype.is_known || helper.reentry != Helper::Reentry::None ||
         helper.has(Helper::kUpdatesMap | Helper::kLocks);
}

bool may_skip_write_back(const TypedCode& code, Position at, const TypeState& types) {
  const Environment& environment = code.environment();
  const std::optional<EntryName> entry = entry_named_by(code[at], types, environment);
  const Type flags = types.regs[4];
  if (!entry || helper_of(code[at]).model != Helper::Model::UpdatesMap || !flags.is_exact(kind::kNumber) ||
      (flags.value != BPF_ANY && flags.value != BPF_EXIST)) {
    return false;
  }
  // An update cancels the timers of a value, and frees what it points to.
  const Reference& map = environment.reference(entry->map);
  if (!map.has_unmanaged_values) return false;
  switch (map.map.type) {
    case BPF_MAP_TYPE_ARRAY:
    case BPF_MAP_TYPE_PERCPU_ARRAY:
    case BPF_MAP_TYPE_PERCPU_HASH: return true;
    case BPF_MAP_TYPE_LRU_PERCPU_HASH: return flags.value == BPF_EXIST;
    case BPF_MAP_TYPE_HASH:
      return (environment.hook != Hook::Unknown || environment.has_forgetful_callers) && !keeps_value_pointer(code, at);
    default: return false;
  }
}

SymbolicMachine::KnownEntry SymbolicMachine::entry_in(RefId map, int begin, int size, Term value) const {
  KnownEntry entry{map, size, {}, value};
  for (int done = 0; done < size; done += 8)
    entry.key.push_back(stack_.load(*terms_, begin + done, std::min(8, size - done)));
  return entry;
}

SymbolicMachine::KnownEntry SymbolicMachine::entry_in(const Fact& fact) const {
  return entry_in(static_cast<RefId>(fact.a), fact.other.begin, static_cast<int>(fact.b), read(fact.place));
}

Term SymbolicMachine::have_same_key(const KnownEntry& a, const KnownEntry& b) const {
  if (a.map != b.map || a.key_size != b.key_size) return Terms::kFalse;
  Term all = Terms::kTrue;
  for (std::size_t i = 0; i < a.key.size(); ++i) all = terms_->both(all, terms_->equal(a.key[i], b.key[i]));
  return all;
}

Term SymbolicMachine::is_known(const KnownEntry& entry) const {
  Term any = Terms::kFalse;
  for (const KnownEntry& known : entries_)
    any = terms_->either(any, terms_->both(have_same_key(known, entry), terms_->equal(known.value, entry.value)));
  return any;
}

void SymbolicMachine::run_remembered(const Insn& call) {
  const bool is_lookup = helper_of(call).model == Helper::Model::LooksUp;
  const std::optional<EntryName> name = is_lookup ? entry_named_by(call, types_, *environment_) : std::nullopt;
  run(call);
  if (name) entries_.push_back(entry_in(name->map, name->begin, name->size, get(0)));
}

void SymbolicMachine::run_repeated(const Insn& call) {
  footprint_ = footprint_of(call, types_, *environment_);
  const bool is_lookup = helper_of(call).model == Helper::Model::LooksUp;
  Term is_repeated = Terms::kFalse;
  Term result = constant(0);
  if (const std::optional<EntryName> name = entry_named_by(call, types_, *environment_)) {
    KnownEntry entry = entry_in(name->map, name->begin, name->size, get(3));
    if (is_lookup) {
      for (const KnownEntry& known : entries_) result = select(have_same_key(known, entry), known.value, result);
      entry.value = result;
    }
    is_repeated = is_known(entry);
  }
  presumed_ = terms_->both(presumed_, is_repeated);
  return_from(call, result);
}

}  // namespace bpftrim
