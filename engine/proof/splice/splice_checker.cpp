// A splice is checked as a simulation. Each line that stands for an instruction of a member is a point where both sides
// are in the same state, but that the splice has its frame lower, and keeps the context, the verdict and the count of
// tail calls in places that no member uses.
//
// From an ordinary instruction, the line must be that instruction, and lead to the lines for its successors. From the
// entry, an exit or a replaced tail call, glue runs, and Z3 shows that each way through it ends where the hook or the
// kernel would go next. A program starts with nothing but its context, so whatever the last one left does not matter.
//
// One thing is not local. A tail call that has become a jump is no longer counted by the kernel, and one that is still
// real is not counted by the glue. `check_counting` holds the conditions under which no run can tell,
// and `with_proved_runs` the one for runs that come from other functions.

#include <fmt/core.h>

#include <algorithm>

#include "bpf/encoding.h"
#include "proof/checking.h"
#include "proof/splice/checker.h"
#include "proof/splice/seams.h"
#include "proof/splice/traits.h"

namespace bpftrim {
namespace {

class SpliceChecker {
 public:
  SpliceChecker(const TailGraph& graph, const SpliceGoal& goal, const Splice& splice, Solver& solver)
      : graph_(graph),
        goal_(goal),
        splice_(splice),
        walker_(splice),
        seams_(graph, goal, splice, walker_, solver),
        calls_(goal.members.size()) {}

  void check() {
    check_private_places();
    for (const Piece& piece : splice_.pieces) check_piece(piece);
    seams_.check_entry();
    for (std::size_t line = 0; line < splice_.code.size(); ++line) {
      if (splice_.points[line]) check_line(line, *splice_.points[line]);
    }
    check_counting();
  }

  [[nodiscard]] bool makes_real_calls() const { return std::ranges::any_of(calls_, &Calls::some_are_real); }

 private:
  /// What has become of one member's tail calls.
  struct Calls {
    bool some_are_replaced = false;
    bool some_are_real = false;
    /// Whether each run that passes a replaced one provably stays within the limit.
    bool replaced_are_bounded = true;
  };

  void check_private_places() {
    require(splice_.frame_shift >= 0 && splice_.frame_shift <= kStackSize && splice_.frame_shift % 8 == 0,
            "the frames are not aligned");
    std::set<Place> places;
    for (const auto& place : {splice_.context, splice_.verdict, splice_.counter, splice_.spare}) {
      if (!place) continue;
      const int depth = -frame_offset(*place);
      const bool fits = place->is_register()
                            ? *place == Place{place->reg} && place->reg >= 6 && place->reg <= 9
                            : place->size == 8 && depth % 8 == 0 && depth > 0 && depth <= splice_.frame_shift;
      require(fits && places.insert(*place).second, "the glue's state has no place of its own");
      private_registers_ |= reg_bit(place->reg);
    }
    require(splice_.counter || std::ranges::count(splice_.counts, true) == 0, "there is no place for the count");
  }

  void check_piece(const Piece& piece) {
    require(piece.member < goal_.members.size(), "a piece belongs to no member");
    auto reason = reason_to_stay_apart(graph_, piece.function);
    if (!reason) reason = graph_.added_property(goal_.members[piece.member], piece.function);
    if (!reason && goal_.rule)
      reason = reason_to_leave_chain(graph_, piece.function, goal_.rule->hook, piece.member == 0);
    if (reason) throw Refused(fmt::format("{} {}", graph_.function(piece.function).name, *reason));
    calls_[piece.member].some_are_real |= graph_.subprograms_call(piece.function);
  }

  void check_line(std::size_t line, PiecePoint point) {
    require(point.piece < splice_.pieces.size(), "a line belongs to no piece");
    const Piece& piece = splice_.pieces[point.piece];
    const Code& code = graph_.function(piece.function).code;
    require(point.at < code.size() && code[point.at].op != Op::Label, "a line stands for no instruction");
    const Insn& original = code[point.at];
    try {
      if (original.op == Op::Exit) {
        require(splice_.code[line].op == Op::Label, "an exit is not given to the glue");
        seams_.check_exit(line + 1, piece.member);
      } else if (is_tail_call(original) && splice_.code[line].op == Op::Label) {
        note(piece, graph_.site_at(piece.function, point.at), seams_.check_tail_call(line + 1, point));
      } else {
        check_copy(line, point, original);
      }
    } catch (const Refused& wrong) {
      throw Refused(
          fmt::format("at slot {} of {}: {}", original.origin, graph_.function(piece.function).name, wrong.what()));
    }
  }

  void check_copy(std::size_t line, PiecePoint point, const Insn& original) {
    const Piece& piece = splice_.pieces[point.piece];
    require((writes(original) & private_registers_) == 0, "it overwrites the glue's state");
    std::optional<Code> expected = in_lower_frame(original, splice_.frame_shift);
    require(expected && line + expected->size() <= splice_.code.size(), "it cannot run in a lower frame");
    if (original.has_target()) expected->front().label = splice_.code[line].label;
    for (std::size_t i = 0; i < expected->size(); ++i)
      require(splice_.code[line + i] == (*expected)[i] && (i == 0 || !splice_.points[line + i]), "its copy differs");

    if (original.falls_through())
      require(seams_.is_at(walker_.arrival(line + expected->size()), point.piece, point.at + 1),
              "it runs on elsewhere");
    if (original.has_target()) {
      const FlowGraph& flow = graph_.typed(piece.function).graph();
      require(seams_.is_at(walker_.arrival(walker_.line_of(splice_.code[line].label)), point.piece,
                           flow[flow.block_named(original.label)].begin),
              "it jumps elsewhere");
    }
    // If it fails, the whole function returns zero.
    if (original.op == Op::LoadPacket) seams_.check_early_end(piece.member, EarlyEnd::WithZero);
    if (is_tail_call(original)) note_real_call(piece.member);
  }

  void note_real_call(std::size_t member) {
    calls_[member].some_are_real = true;
    seams_.check_early_end(member, EarlyEnd::WithAnyResult);
  }

  void note(const Piece& piece, const TailSite& site, const ReplacedCall& call) {
    Calls& calls = calls_[piece.member];
    calls.some_are_replaced = true;
    if (call.may_stay_real) note_real_call(piece.member);
    // Any other piece is entered only from this one, in runs that are then known to be short enough.
    if (piece.function != goal_.members[piece.member]) return;
    require(!site.anchors_extension, "an extension of a global function may depend on the tail call");
    const auto is_bounded = [&](std::size_t target) { return graph_.stays_within_limit(piece.function, site, target); };
    calls.replaced_are_bounded &= !call.may_fall_through && std::ranges::all_of(call.targets, is_bounded);
  }

  void check_counting() const {
    if (goal_.assumes_depth) return;
    int real_callers = 0;
    int their_depth = 0;
    for (std::size_t member = 0; member < calls_.size(); ++member) {
      const Calls& calls = calls_[member];
      const int depth = graph_.depth(goal_.members[member]);
      const bool is_exact = splice_.counts[member] && !calls.some_are_real;
      require(!calls.some_are_replaced || depth <= kTailCallLimit || is_exact || calls.replaced_are_bounded,
              "a run may reach the limit of tail calls, and the glue cannot tell when");
      real_callers += calls.some_are_real ? 1 : 0;
      their_depth += calls.some_are_real ? depth : 0;
    }
    require(real_callers < 2 || their_depth <= kTailCallLimit, "members would share one count of tail calls");
  }

  const TailGraph& graph_;
  const SpliceGoal& goal_;
  const Splice& splice_;
  GlueWalker walker_;
  SeamChecker seams_;
  RegSet private_registers_ = 0;
  std::vector<Calls> calls_;
};

}  // namespace

ProvedRun check_splice(const TailGraph& graph, const SpliceGoal& goal, const Splice& splice, Solver& solver) {
  if (const auto problem = encoding_problem(splice.code)) throw Refused(*problem);
  require(splice.points.size() == splice.code.size() && splice.counts.size() == goal.members.size(),
          "its certificate does not fit it");
  SpliceChecker checker(graph, goal, splice, solver);
  checker.check();
  return {graph, goal, splice, with_sources(graph, splice), checker.makes_real_calls()};
}

}  // namespace bpftrim
