#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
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
};

/// Something that holds of the old code's state whenever it passes a cut.
struct Fact {
  enum class Kind : std::uint8_t {
    Bits,    ///< (place & a) == b
    Range,   ///< place lies from a up to b, wrapping around, so that signed ranges fit too
    Offset,  ///< place == other + a
  };
  Kind kind = Kind::Bits;
  Place place;
  Place other;
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  bool operator==(const Fact&) const = default;
};

/// The old code's `reg` holds the address that the instruction at `line` loads, since that or its like has run.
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

/// What a step may do.
struct Rules {
  int isa = 1;
  /// A load, an add and a store to shared memory may become one atomic add.
  bool atomic_add = false;
  /// Map values and globals count as private between calls and atomic operations.
  bool merge_shared = false;
  bool operator==(const Rules&) const = default;
};

/// The code with the edits made. New instructions take their `origin` from those that they replace.
Code edited(CodeView code, const std::vector<Edit>& edits);

/// The code that a step makes, as the next step finds it.
Code stepped(CodeView code, const Step& step);

/// Well-formed code with one label at each place that is jumped to, and no other. It encodes to the same bytes.
Code with_tidy_labels(Code code);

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
    default: return m.apply(Prim::Eq, value, m.apply(Prim::Add, m.read(fact.other), a));
  }
}

/// An instruction, or the mark of a cut.
struct Line {
  const Insn* insn = nullptr;
  /// Whether an edit removes or adds it.
  bool is_changed = false;
  /// For a mark: the cut's position in the old code.
  Position cut = 0;
};

/// Code with the marks of the cuts between its instructions.
struct Listing {
  std::vector<Line> lines;
  std::unordered_map<Label, std::size_t> labels;
  std::unordered_map<Position, std::size_t> marks;
};

/// The old and the new code, with the same cuts marked in both. It points into the code and the step.
struct Alignment {
  Listing before;
  Listing after;

  /// Requires edits that are in order and within the code. A cut inside an edit is no cut.
  Alignment(CodeView code, const FlowGraph& graph, const Step& step);

  /// The cuts that follow `cut`, if no edit lies on the way to them and the way has no loop.
  [[nodiscard]] std::optional<std::vector<Position>> unchanged_successors(Position cut) const;
};

}  // namespace bpftrim
