#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bpf/flow.h"
#include "bpf/semantics.h"
#include "bpf/types.h"

namespace bpftrim {

/// Replaces the lines from `begin` up to `end` of a function.
struct Edit {
  Position begin = 0;
  Position end = 0;
  Code replacement;
  bool operator==(const Edit&) const = default;
};

/// Takes the lines from `begin` up to `end` to just before the line `to`. Nothing may fall into any of the three
/// places.
struct BlockMove {
  Position begin = 0;
  Position end = 0;
  Position to = 0;
  bool operator==(const BlockMove&) const = default;

  /// The lines from the first up to the second of these change places with those from there up to the third.
  [[nodiscard]] std::array<Position, 3> bounds() const {
    return to < begin ? std::array{to, begin, end} : std::array{begin, end, to};
  }
};

/// Something that holds of the old code's state whenever it passes a cut.
struct Fact {
  enum class Kind : std::uint8_t {
    Bits,    ///< (place & a) == b
    Range,   ///< place lies from a up to b, wrapping around, so that signed ranges fit too
    Answer,  ///< place holds what the helper with the number a answers throughout the run
    Offset,  ///< place == other + a
    Entry,   ///< place holds what a lookup would now give, in the map a, of the key in the b bytes from other on
  };
  Kind kind = Kind::Bits;
  Place place;
  Place other;
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  bool operator==(const Fact&) const = default;
};

/// The old code's `reg` holds the address that the instruction at `line` loads, since that or its like has run. Or it
/// holds the value of the `frozen_recipe` that ends there.
struct HeldAddress {
  Reg reg = 0;
  Position line = 0;
  bool operator==(const HeldAddress&) const = default;
};

/// The `bits` of the new code's `reg` are those of the old code's `source`, plus its `addend` if there is one.
struct Agreement {
  Reg reg = 0;
  Reg source = 0;
  std::uint64_t bits = 0;
  Reg addend = kNoReg;
  bool operator==(const Agreement&) const = default;
};

/// The new code's stack holds at `place` what the old code's holds at `source`. Each lies within one slot.
struct StackTransfer {
  Place place;
  Place source;
  bool operator==(const StackTransfer&) const = default;
};

/// What is claimed of a cut point, which the old and the new code both pass. The checker proves each claim.
struct Cut {
  /// The point is not a cut, although it starts a block. Paths run on through it.
  bool skipped = false;
  std::vector<Fact> facts;
  std::vector<Agreement> registers;
  /// The stack bytes that are the same in both.
  StackSet stack;
  std::vector<HeldAddress> addresses;
  std::vector<StackTransfer> transfers;
  bool operator==(const Cut&) const = default;
};

/// Cuts by their position in the old code. The start of every basic block's body is a cut too, with no claims.
using Certificate = std::map<Position, Cut>;

/// One change to one function, with what it takes to check it.
struct Step {
  /// What kind of change it is, for people: "immediate-store".
  std::string name;
  /// In ascending order, and not overlapping.
  std::vector<Edit> edits;
  Certificate certificate;
  /// A step that moves blocks has no edits and no certificate.
  std::optional<BlockMove> move;
  bool operator==(const Step&) const = default;
};

/// A repair is a step for code that a verifier refuses. Its proof may use more of what is true of the kernel than that
/// of other steps, which would only gain forms that no verifier accepts. See `SymbolicMachine::admit_repairs`.
constexpr std::string_view kRepairPrefix = "repair-";
inline bool is_repair(const Step& step) { return step.name.starts_with(kRepairPrefix); }

/// A step that removes calls or makes them cheaper. Its proof knows what some helpers compute, as call_models.cpp says.
constexpr std::string_view kCallPrefix = "call-";
inline bool is_call_step(std::string_view name) { return name.starts_with(kCallPrefix); }
/// The calls that a step of this name removes are no events, if they only read.
constexpr std::string_view kUnusedCallStep = "call-unused";

/// What a step may do.
struct Rules {
  int isa = 1;
  /// A load, an add and a store to shared memory may become one atomic add.
  bool atomic_add = false;
  /// Map values and globals count as private between calls and atomic operations.
  bool merge_shared = false;
  /// A read of kernel memory may become a protected load, and kernel memory counts as unchanging during a run.
  bool direct_reads = false;
  /// The result may need CAP_PERFMON to load, even if the original does not. No proof rests on it.
  bool perfmon = false;
  /// No tracer is attached to a static function, so one that BTF describes may be inlined too.
  bool inlining = false;
  /// What `merge_shared` adds under the goal of latency: nothing else uses an entry between two calls for its key.
  bool merge_entries = false;
  bool operator==(const Rules&) const = default;
};

/// The code with the edits made. New instructions take their `origin` from those that they replace.
Code edited(CodeView code, const std::vector<Edit>& edits);

/// Code that steps have made, with where each of its lines comes from.
struct Revision {
  Code code;
  /// A line's position in the old code. The lines that edits add are numbered on from the old code's end.
  std::vector<std::uint32_t> sources;

  /// The labels are left as the step makes them. Requires edits that are in order and within the code.
  Revision(CodeView old, const Step& step);
  /// As `with_tidy_labels` does.
  void tidy_labels();
};

/// The code that a step makes, as the next step finds it.
Code stepped(CodeView code, const Step& step);

/// Well-formed code with one label at each place that is jumped to, and no other. It encodes to the same bytes.
Code with_tidy_labels(CodeView code);

/// 1 if the fact holds of a machine, else 0. The machine has `Word read(Place)`.
template <class M>
WordOf<M> holds(M& m, const Fact& fact) {
  const WordOf<M> value = m.read(fact.place);
  const WordOf<M> a = m.constant(fact.a);
  switch (fact.kind) {
    case Fact::Kind::Bits: return m.apply(Prim::Eq, m.apply(Prim::And, value, a), m.constant(fact.b));
    case Fact::Kind::Range:
      return m.apply(Prim::Xor, m.apply(Prim::ULt, m.constant(fact.b - fact.a), m.apply(Prim::Sub, value, a)),
                     m.constant(1));
    case Fact::Kind::Answer:
      if constexpr (requires { m.fixed_answer(fact.a); }) return m.apply(Prim::Eq, value, m.fixed_answer(fact.a));
      return m.constant(0);
    case Fact::Kind::Entry:
      if constexpr (requires { m.knows_entry(fact); }) return m.knows_entry(fact);
      return m.constant(0);
    default: return m.apply(Prim::Eq, value, m.apply(Prim::Add, m.read(fact.other), a));
  }
}

}  // namespace bpftrim
