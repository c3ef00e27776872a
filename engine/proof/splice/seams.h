#pragma once

#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "proof/splice/splice.h"
#include "smt/solver.h"

// Symbolic execution of the glue, the code between the members of a splice, and the proof that it does at each seam
// what the hook or the kernel would do.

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
  /// From where it has loaded a context's `tc_index`, and what that gave.
  std::optional<std::pair<Term, Term>> tc_index_load;
  /// The guard's upper half, if it has read that.
  std::optional<Term> guard;
  /// Whether it has stored to the frame of the pieces, which only a piece that starts afterwards cannot tell.
  bool changes_frame = false;

  // The machine of the semantics.
  [[nodiscard]] Term constant(std::uint64_t value) const { return terms_->constant(value); }
  [[nodiscard]] Term apply(Prim prim, Term a, Term b) const { return terms_->apply(prim, a, b); }
  [[nodiscard]] Term select(Term choice, Term a, Term b) const { return terms_->select(choice, a, b); }
  [[nodiscard]] Term get(Reg reg) const { return regs_.at(reg); }

 private:
  Term& slot(const Insn& access);
  Term load(const Insn& insn);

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

/// What the glue for one tail call can do.
struct ReplacedCall {
  std::set<std::size_t> targets;
  bool may_fall_through = false;
  bool may_stay_real = false;
};

/// How a member can end the whole function without passing glue.
enum class EarlyEnd : std::uint8_t { WithZero, WithAnyResult };

/// Proves the glue of a splice. Each check takes the glue's first line, and throws Refused if it fails.
class SeamChecker {
 public:
  SeamChecker(const TailGraph& graph, const SpliceGoal& goal, const Splice& splice, const GlueWalker& walker,
              Solver& solver)
      : graph_(graph), goal_(goal), splice_(splice), walker_(walker), solver_(solver) {}

  void check_entry();
  void check_exit(std::size_t line, std::size_t member);
  ReplacedCall check_tail_call(std::size_t line, PiecePoint point);
  /// That the chain would end there too, and with the same effect.
  void check_early_end(std::size_t member, EarlyEnd how);

  /// Whether `point` is the first instruction of the piece from `at` on.
  [[nodiscard]] bool is_at(const std::optional<PiecePoint>& point, std::size_t piece, Position at) const;

 private:
  [[nodiscard]] GlueMachine unknown_machine() { return {terms_, splice_}; }
  /// The piece that the path enters at its first instruction.
  [[nodiscard]] std::optional<Piece> entered(const GluePath& path) const;
  /// Whether the path has read the guard, and found it on.
  Term found_guard_on(const GlueMachine& machine);
  Term passes_packet_on(const GluePath& path);
  /// Whether the path stores to `tc_classid` just where the end of the chain calls for it.
  Term keeps_tc_index(const GlueMachine& machine, std::size_t member, const GlueMachine& start);
  Term verdict_of(const GlueMachine& machine);
  Term is_valid_verdict(Term verdict);
  Term keeps(const GlueMachine& before, const GlueMachine& after, const std::optional<Place>& place);
  Term keeps_registers(const GlueMachine& before, const GlueMachine& after, Reg first, Reg last);
  Term starts_member(const GluePath& path, std::size_t member, Term context, Term verdict);
  Term ends_chain(std::size_t member, Term verdict, Term result, Term returned);
  Term follows_exit(const GluePath& path, std::size_t member, const GlueMachine& start);
  Term follows_tail_call(const GluePath& path, PiecePoint point, const GlueMachine& start, ReplacedCall& call);
  /// Proves that wherever `given` holds, `claim(path)` holds of the path that is taken from the line.
  template <class Claim>
  void prove_paths(std::size_t line, const GlueMachine& start, Term given, Claim claim, std::string_view otherwise);

  const TailGraph& graph_;
  const SpliceGoal& goal_;
  const Splice& splice_;
  const GlueWalker& walker_;
  Solver& solver_;
  Terms terms_;
};

}  // namespace bpftrim
