#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "proof/splice/splice.h"

namespace bpftrim {

/// The registers, and the stack bytes that the glue has to itself, as terms.
class GlueMachine {
 public:
  using Word = Term;

  GlueMachine(Terms& terms, const Splice& splice);

  /// Throws Refused for what glue may not do.
  void run(const Insn& insn);
  [[nodiscard]] Term read(Place place) const;

  /// Holds on the path that this machine has taken.
  Term condition = Terms::kTrue;
  /// Where and what it has stored, if it has stored to a context's `tc_classid`.
  std::optional<std::pair<Term, Term>> class_id_store;
  /// Whether it has stored to the frame of the pieces, which only a piece that starts afterwards cannot tell.
  bool changes_frame = false;

  // The machine of the semantics.
  [[nodiscard]] Term constant(std::uint64_t value) const { return terms_->constant(value); }
  [[nodiscard]] Term apply(Prim prim, Term a, Term b) const { return terms_->apply(prim, a, b); }
  [[nodiscard]] Term select(Term choice, Term a, Term b) const { return terms_->select(choice, a, b); }
  [[nodiscard]] Term get(Reg reg) const { return regs_.at(reg); }

 private:
  Term& slot(const Insn& access);

  Terms* terms_;
  int frame_shift_;
  std::array<Term, kRegisterCount> regs_{};
  /// By offset from the frame pointer.
  std::map<int, Term> slots_;
};

/// One way through glue. It ends at a line that stands for an instruction, at an exit, or at a real tail call.
struct GluePath {
  GlueMachine machine;
  std::size_t end = 0;
};

class GlueWalker {
 public:
  /// Requires code without an `encoding_problem`.
  explicit GlueWalker(const Splice& splice);

  [[nodiscard]] std::size_t line_of(Label label) const { return labels_.at(label); }
  /// The instruction that control gets to from a line through nothing but labels and jumps, if it gets to one.
  [[nodiscard]] std::optional<PiecePoint> arrival(std::size_t line) const;
  /// Every way from a line. Throws Refused for glue that loops, or does what glue may not.
  [[nodiscard]] std::vector<GluePath> paths(std::size_t line, const GlueMachine& start) const;

 private:
  const Splice& splice_;
  std::unordered_map<Label, std::size_t> labels_;
};

}  // namespace bpftrim
