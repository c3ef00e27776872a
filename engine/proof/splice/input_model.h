#pragma once

#include <map>
#include <optional>
#include <set>

#include "bpf/typed_code.h"
#include "smt/solver.h"

namespace bpftrim {

/// What is known at a point, in terms of the context and the packet as they are there.
struct InputFacts {
  /// Of registers and of whole stack slots.
  std::map<Place, Term> values;
  /// Conditions that hold, since every way here has branched on them.
  std::set<Term> truths;

  [[nodiscard]] std::optional<Term> value(Place place) const;
  void set(Place place, std::optional<Term> term);
  /// Keeps what `other` knows too, and says whether that lost something.
  bool join(const InputFacts& other);
};

/// Follows what a function computes from its context and its packet. The checker of shortcuts trusts it.
///
/// A fact is forgotten where what it speaks of may change: at stores to the packet or the context, and at every call
/// but those of helpers that write to neither.
class InputModel {
 public:
  /// `spare` is a place that the code is known not to touch, whatever its types say.
  InputModel(const TypedCode& code, std::optional<Place> spare, Solver& solver);

  /// Whether the instruction acts on nothing but registers and known bytes of the stack, and cannot branch.
  [[nodiscard]] bool is_private(Position at) const;
  [[nodiscard]] bool loads_packet_start(Position at) const;
  [[nodiscard]] Term packet_start() const { return start_; }
  [[nodiscard]] Term packet_end() const { return end_; }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] bool is_constant(Term term) const { return terms_.constant_value(term).has_value(); }

  /// Runs anything but a branch. Returns whether the packet may have moved.
  bool run(InputFacts& facts, Position at);
  /// Whether the branch is taken, if the facts imply one or the other.
  std::optional<bool> decide(const InputFacts& facts, const Insn& branch);
  void assume(InputFacts& facts, const Insn& branch, bool taken);

 private:
  struct Makeup {
    /// Bits that say what kinds of input it depends on.
    unsigned inputs = 0;
    std::size_t size = 1;
    std::set<Term> unknowns;
  };

  /// The application may patch a placeholder, and the kernel narrows arithmetic that may be on an arena pointer.
  [[nodiscard]] bool is_opaque(Position at) const;
  const Makeup& makeup_of(Term term);
  Term context_field(const Insn& load);
  std::optional<Term> operand(const InputFacts& facts, const Insn& insn);
  std::optional<Term> result_of(const InputFacts& facts, Position at);
  std::optional<Term> condition_of(const InputFacts& facts, const Insn& branch);
  [[nodiscard]] unsigned inputs_changed_by(Position at) const;

  const TypedCode& code_;
  std::optional<Place> spare_;
  Solver& solver_;
  Terms terms_;
  bool has_packet_;
  Term start_;
  Term end_;
  std::map<Term, Makeup> makeups_;
  std::map<std::pair<Term, Term>, std::optional<bool>> decisions_;
};

}  // namespace bpftrim
