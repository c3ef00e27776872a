// The order of the walk, and where its checkpoints fall. A checkpoint prunes only what comes later and is covered by
// it, so the way that leaves the more general state should be walked first. And a verifier keeps a checkpoint only two
// jumps after the last, which may be just before the place where paths join.

#include <algorithm>

#include "passes/verifier/proposers.h"

namespace bpftrim {
namespace {

/// Whether the line before `at` reads for the last time a register that kept states apart at the start of their block.
bool follows_end_of_obstacle(const SurveyedView& code, Position at) {
  const Liveness& liveness = code.view.liveness();
  const RegSet ended = (reads(code.view[at - 1]) & ~liveness.before(at).registers()) | writes(code.view[at - 1]);
  return std::ranges::any_of(code.lines[code.view.block_at(at).body].obstacles,
                             [&](const auto& obstacle) { return (reg_bit(obstacle.first.place.reg) & ended) != 0; });
}

}  // namespace

Drafts walk_other_way_first(const SurveyedView& code, Position at) {
  const View& view = code.view;
  if (view[at].op != Op::Branch || code.lines[at].forks == 0) return {};
  Draft draft(view, "turn-branches");
  const bool has_jump = view[at + 1].op == Op::Jump;
  const Label other = has_jump ? view[at + 1].label : draft.label_before(view.block_at(at + 1).body);
  const std::optional<Insn> opposite = inverted(view[at], other, code.isa);
  if (!opposite) return {};
  Code lines{*opposite};
  if (!has_jump || view.target_of(at).begin != at + 2) lines.push_back(make_jump(view[at].label));
  draft.replace(at, lines);
  if (has_jump) {
    draft.erase(at + 1);
    draft.skip_cut(at + 1);
  }
  return {draft};
}

Drafts add_checkpoint(const SurveyedView& code, Position at) {
  const View& view = code.view;
  const Block& block = view.block_at(at);
  const bool is_join = at == block.body && block.predecessors.size() > 1;
  if (code.lines[at].visits < 2 || at == 0) return {};
  if (!is_join && view[at].op != Op::Branch && (at == block.body || !follows_end_of_obstacle(code, at))) return {};
  Draft draft(view, "add-checkpoint");
  const Label next = draft.new_label();
  draft.insert_before(at, Code{make_jump(next), make_label(next)});
  return {draft};
}

}  // namespace bpftrim
