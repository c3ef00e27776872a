// Calls behind a switch, such as those that log, differ only in their arguments. Once those are set ahead of the test,
// the sites that go on in the same place can share all the rest:
//
//   r1 = 0 ll @debug                       r2 = 20
//   r1 = *(u8 *)(r1 + 0)                   goto L7
//   if r1 == 0 goto L9        becomes
//   r2 = 20                                where one such site is
//   call 6                                 L7: r0 = 0 ll @debug; r0 = *(u8 *)(r0 + 0); if r0 == 0 goto L9; call 6
//   goto L9

#include <algorithm>
#include <bit>

#include "analysis/values/loops.h"
#include "bpf/frozen_data.h"
#include "bpf/pruning.h"
#include "passes/rules/rules.h"
#include "passes/rules/shared_lines.h"

namespace bpftrim {
namespace {

constexpr std::size_t kLongestGuardedRun = 16;

/// A test of a global in three lines, and what follows it.
struct GuardedTail {
  Position branch = 0;
  /// Whether the branch jumps to the guarded side.
  bool jumps_to_side = false;
  /// The lines of that side, and of the block after it, that can run before the test.
  std::vector<Position> setters;
  /// Those of them that other code runs too.
  std::set<Position> shared_setters;
  /// The other lines of the side.
  std::vector<Position> core;
  /// Where both sides go on.
  Position bypass = 0;
  /// The starts of the blocks on the way there.
  std::vector<Position> cuts;

  [[nodiscard]] Position first() const { return branch - 2; }
};

class GuardedTailReader {
 public:
  GuardedTailReader(const View& view, Position branch, bool jumps_to_side)
      : view_(view), types_(view.typed().types_at(branch - 2)), tail_{branch, jumps_to_side} {}

  std::optional<GuardedTail> read() {
    const Position taken = view_.target_of(tail_.branch).begin;
    Position at = tail_.jumps_to_side ? taken : tail_.branch + 1;
    tail_.bypass = through_jumps(tail_.jumps_to_side ? tail_.branch + 1 : taken);
    Usage core;
    for (std::size_t count = 0; count < kLongestGuardedRun; ++count, ++at) {
      at = through_jumps(at);
      if (at == tail_.bypass || view_[at].has_target() || view_[at].op == Op::Exit) break;
      note_cut(at);
      is_alone_ &= is_private(at);
      if (can_run_ahead(at, core) && !view_.liveness().before(tail_.bypass).has(view_[at].dst)) {
        tail_.setters.push_back(at);
        if (!is_alone_) tail_.shared_setters.insert(at);
      } else {
        tail_.core.push_back(at);
        core.add(view_[at], view_.typed().footprint(at));
      }
    }
    if (at != tail_.bypass) return std::nullopt;
    // What both sides go on to set may be set ahead too, if it outlasts the guarded lines.
    if (view_.block_at(at).predecessors.size() == 2 && is_alone_) {
      const Position end = view_.block_at(at).end;
      for (; at + 1 < end && constant_set_by(view_[at]) && can_run_ahead(at, core); ++at) {
        note_cut(at);
        tail_.setters.push_back(at);
      }
      tail_.bypass = through_jumps(at);
    }
    const bool reads_test = view_.liveness().after(tail_.branch).has(view_[tail_.branch].dst);
    return reads_test || tail_.bypass == 0 ? std::nullopt : std::optional(tail_);
  }

 private:
  [[nodiscard]] bool is_private(Position at) const { return view_.block_at(at).predecessors.size() == 1; }

  void note_cut(Position at) {
    if (view_.block_at(at).body == at) tail_.cuts.push_back(at);
  }

  Position through_jumps(Position at) {
    for (std::size_t jumps = 0;; ++jumps) {
      if (view_[at].op == Op::Label) ++at;
      if (view_[at].op != Op::Jump || jumps == kLongestGuardedRun) return at;
      note_cut(at);
      is_alone_ &= is_private(at);
      at = view_.target_of(at).body;
    }
  }

  /// A verifier must accept it even where the switch is off, so it may only move what is set.
  [[nodiscard]] bool can_run_ahead(Position at, const Usage& core) const {
    const Insn& insn = view_[at];
    const Footprint& footprint = view_.typed().footprint(at);
    if (((core.read | core.written) & writes(insn)) != 0 || (core.written & reads(insn)) != 0) return false;
    if (constant_set_by(insn) || loads_frozen_address(insn, view_.typed().environment())) return true;
    if (insn.is_copy()) return !types_.regs[insn.src].may_be(kind::kUnset);
    if (insn.op != Op::Load || footprint.space != Space::Stack || insn.src != kFramePointer) return false;
    const Place place = footprint.place();
    return ((types_.unset | core.stack_written) & place.bytes()).none() &&
           (place.size == 8 || !types_.slots[place.begin / 8].may_be(kind::kPointers));
  }

  const View& view_;
  TypeState types_;
  GuardedTail tail_;
  /// Whether no other code leads to the lines that have been read.
  bool is_alone_ = true;
};

bool is_plain_test(const View& view, Position at) {
  if (view[at].op != Op::Branch || view[at].src != kNoReg || at < 3 || view[at - 2].op != Op::LoadImm) return false;
  const std::optional<ShapeSite> site = shape_site_at(view.code(), at, view.typed().environment());
  return site && site->lines == std::array{at - 2, at - 1, at} &&
         (view[at - 2].dst == view[at].dst || !view.liveness().after(at).has(view[at - 2].dst));
}

/// The test, in another register.
Code test_of(const View& view, const GuardedTail& tail, Reg reg) {
  Code lines = view.lines(tail.first(), tail.branch + 1);
  lines[0].dst = lines[1].src = lines[1].dst = lines[2].dst = reg;
  return lines;
}

bool can_share(const View& view, const GuardedTail& host, const GuardedTail& guest) {
  Code mine = test_of(view, guest, 0);
  const Code theirs = test_of(view, host, 0);
  if (guest.jumps_to_side != host.jumps_to_side) {
    if (mine[2].cond == Cond::Set) return false;
    mine[2].cond = negated(mine[2].cond);
  }
  mine[2].label = theirs[2].label;
  const auto is_same = [&](Position a, Position b) {
    return a == b || (view[a] == view[b] && can_serve_both(view, a, b));
  };
  return mine == theirs && host.shared_setters.empty() && std::ranges::equal(host.core, guest.core, is_same);
}

std::optional<Draft> sharing(const StepAcceptor& acceptor, const GuardedTail& host, const GuardedTail& guest) {
  const View& view = acceptor.view();
  Usage core;
  for (const Position at : host.core) core.add(view[at], view.typed().footprint(at));
  const Reg reg = std::countr_one<RegSet>(view.liveness().before(host.bypass).registers() | core.read);
  if (reg >= kFramePointer) return std::nullopt;

  Draft draft(view, "merge-guards");
  const Label label = draft.new_label();
  const Code test = test_of(view, host, reg);
  for (Position line = 0; line < test.size(); ++line) {
    draft.replace(host.first() + line, {test[line]});
    draft.erase(guest.first() + line);
  }
  draft.time_change = 0;
  for (const GuardedTail* tail : {&host, &guest}) {
    Code lines;
    for (const Position at : tail->setters) {
      lines.push_back(view[at]);
      if (!tail->shared_setters.contains(at)) draft.erase(at);
    }
    lines.push_back(tail == &host ? make_label(label) : make_jump(label));
    draft.insert_before(tail->first(), lines);
    for (const Position cut : tail->cuts) draft.skip_cut(cut);
    for (const Insn& insn : lines) *draft.time_change += acceptor.runs(tail->branch) * acceptor.time_of(insn);
  }
  return draft;
}

/// Whether one of two blocks leads to the other within one round of any loop.
bool lie_on_one_path(const View& view, Position a, Position b) {
  const FlowGraph& graph = view.graph();
  if (view.block_at(b).rank < view.block_at(a).rank) std::swap(a, b);
  std::set<BlockId> seen;
  graph.flow_backward({graph.block_at(b)}, [&](BlockId id) {
    return graph[id].rank >= view.block_at(a).rank && graph[id].rank <= view.block_at(b).rank && seen.insert(id).second;
  });
  return seen.contains(graph.block_at(a));
}

}  // namespace

bool merge_guarded_tails(StepAcceptor& acceptor) {
  const View& view = acceptor.view();
  if (acceptor.objective().goal() != Goal::Size) return false;
  std::multimap<Position, GuardedTail> tails;
  for (const Block& block : view.graph().blocks()) {
    if (!is_plain_test(view, block.end - 1)) continue;
    for (const bool jumps : {false, true}) {
      if (auto tail = GuardedTailReader(view, block.end - 1, jumps).read()) tails.emplace(tail->bypass, *tail);
    }
  }
  for (auto first = tails.begin(); first != tails.end(); ++first) {
    for (auto second = std::next(first); second != tails.end() && second->first == first->first; ++second) {
      // The host takes no jump.
      const auto runs_more = [&](const GuardedTail* a, const GuardedTail* b) {
        return std::pair(a->shared_setters.empty(), acceptor.runs(a->branch)) >
               std::pair(b->shared_setters.empty(), acceptor.runs(b->branch));
      };
      const auto [host, guest] = std::minmax({&first->second, &second->second}, runs_more);
      if (!can_share(view, *host, *guest) || !acceptor.is_new("guards", guest->branch, view[host->branch].origin) ||
          lie_on_one_path(view, host->branch, guest->branch) ||
          lies_in_irreducible_loop(view.graph(), view.graph().block_at(guest->branch))) {
        continue;
      }
      if (const auto draft = sharing(acceptor, *host, *guest); draft && acceptor.attempt(*draft)) return true;
    }
  }
  return false;
}

}  // namespace bpftrim
