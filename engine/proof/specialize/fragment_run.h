#pragma once

#include <map>

#include "proof/specialize/fragment.h"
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
  /// It may use the map of samples and the spare slot.
  bool samples = false;
};

/// A fragment run on terms, along all of its paths at once. A product is an unknown, so hashes cost the solver nothing.
class FragmentRun {
 public:
  struct StateStore {
    Term happens;
    Term offset;
    int size = 0;
    Term value;
  };

  /// Throws RefusedSpecialization if the code goes beyond its rights.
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
StageOutcome run_stage(CodeView code, ByteView key, const PrivateData& data, std::uint8_t mark);

}  // namespace bpftrim
