#pragma once

#include <set>

#include "proof/splice/glue.h"
#include "smt/solver.h"

namespace bpftrim {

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
