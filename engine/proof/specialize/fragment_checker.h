#pragma once

#include <map>
#include <set>

#include "proof/specialize/fragment.h"
#include "smt/solver.h"
#include "smt/terms.h"

namespace bpftrim {

/// What a pointer in a fragment points into.
enum class Area : std::uint8_t { Number, Key, Frame, Tables, Guard, State, Sample, Map, Opaque };

/// What a fragment may do, besides reading the key, the tables, the guard and the state.
struct FragmentRights {
  /// The registers that it may leave changed.
  RegSet scratch = 0;
  /// With a size of zero, r2 is nothing to read through.
  LookupArguments arguments;
  /// The bits of the key that its choices may depend on. Empty for all.
  Bytes mask;
  /// It may use the map of samples and the first two spare slots.
  bool samples = false;
};

/// The symbolic execution of a fragment, along all of its paths at once. A product is an unknown, so hashes cost the
/// solver nothing.
class FragmentRun {
 public:
  struct StateStore {
    Term happens;
    Term offset;
    int size = 0;
    Term value;
  };

  /// Throws Refused if the code goes beyond its rights.
  FragmentRun(CodeView code, const FragmentRights& rights);

  /// What is at `base + offset` of an area before the fragment runs.
  Term read(Area area, Term base, std::uint64_t offset, int size);
  /// When it leaves by another exit than this.
  Term avoids(Label exit);

  Terms terms;
  /// When each is taken.
  std::map<Label, Term> exits;
  std::vector<StateStore> stores;
  /// The part that is no constant of the last offset that it reads in the tables.
  Term row = Terms::kFalse;

 private:
  friend class FragmentMachine;
  /// One for each name.
  Term unknown(int family, Term a, std::uint64_t b);

  std::map<std::tuple<int, Term, std::uint64_t>, Term> unknowns_;
};

/// What a stage does with one key.
struct StageOutcome {
  Label exit = leave::kNext;
  /// With `leave::kFound`, an offset in the tables.
  std::uint32_t found = 0;
  /// The offsets of the bytes of the state that it reads, and of those that it sets to 1.
  std::vector<std::uint32_t> read;
  std::vector<std::uint32_t> marked;
};

/// For code that a `FragmentRun` has accepted. Every byte of the state reads as `mark`.
StageOutcome run_stage(CodeView code, ByteView key, const PrivateData& data, std::uint8_t mark,
                       const LookupArguments& arguments = {});

/// A stage reads the key through r2, wherever that points.
inline LookupArguments stage_arguments(const SnapshotModel& model, std::optional<std::int16_t> spare_slot) {
  return {.key_size = model.own_key_size(), .spare_slot = spare_slot, .outer_key_size = model.use->outer_key_size};
}

/// The registers that are free before a lookup.
constexpr RegSet kProbeScratch = reg_bit(0) | reg_bit(3) | reg_bit(4) | reg_bit(5);
/// Guards may change this register, which is free both before a lookup and after it.
constexpr Reg kGuardScratch = 3;
/// A site guard, as the 16 bits that a program reads, while it holds.
constexpr std::uint64_t kSiteGuardHolds = 0x0101;

/// Proves the fragments of one object. Each method throws Refused or TimedOut unless its claim is proved.
class FragmentChecker {
 public:
  FragmentChecker(Solver& solver, const PrivateData& data) : solver_(solver), data_(data) {}

  /// It goes on only while the guard holds `version`, and else to the real lookup.
  void check_guard(CodeView code, std::uint32_t version);
  /// The same for the site guard at this offset of the state.
  void check_site_guard(CodeView code, std::uint32_t offset);
  /// It does nothing but go on, or go to the real lookup. Either is right for a frozen map.
  void check_fallback_test(CodeView code);
  /// It keeps the arguments of an update, and leaves that site guard off.
  void check_clearing(CodeView code, std::uint32_t offset);
  /// It changes nothing but its samples, and goes on to the lookup with the arguments as they were.
  void check_sampler(CodeView code, const LookupArguments& arguments);
  /// Each of its answers is what the lookup gives under the snapshot model, and else it keeps the lookup's arguments.
  /// Returns the keys for which it gives a value.
  std::set<Bytes> check_probe(const Probe& probe, const SnapshotModel& model,
                              std::optional<std::int16_t> spare_slot = {});
  /// They are guards of entries of the snapshot, and each has its own bytes. This comes before any probe.
  void check_entry_guards(const EntryGuards& guards, const SnapshotModel& model);
  /// It keeps r1 and r2, and for each of `keys` gives a copy that names that key's guard.
  void check_guard_finder(CodeView code, const SnapshotModel& model, std::optional<std::int16_t> spare_slot,
                          const std::set<Bytes>& keys);

 private:
  class ProbeWalk;

  void check_test(FragmentRun& run, Term holds);
  void require_own_guard(const EntryGuards& guards, const Bytes& key, const StageOutcome& outcome) const;

  Solver& solver_;
  const PrivateData& data_;
  /// The entry that each mark stands for, or null for the bytes of entry guards.
  std::map<std::uint32_t, const Bytes*> marks_;
};

}  // namespace bpftrim
