#include <algorithm>

#include "search/directed.h"

namespace bpftrim {
namespace {

Cut skipped() { return {.skipped = true}; }

bool is_label(const View& view, Position at, Label label) {
  return at < view.code().size() && view[at] == make_label(label);
}

std::optional<Insn> inverted(const Insn& branch, Label target, int isa) {
  if (branch.cond == Cond::Set) return std::nullopt;
  Insn opposite = branch;
  opposite.cond = negated(branch.cond);
  opposite.label = target;
  if (isa_level(opposite) > isa && branch.src != kNoReg) {
    std::swap(opposite.dst, opposite.src);
    opposite.cond = mirrored(opposite.cond);
  }
  return isa_level(opposite) <= isa ? std::optional(opposite) : std::nullopt;
}

/// `if c goto A; goto B; A:` becomes `if not c goto B`.
bool invert_branch(Gate& gate, Position at) {
  const View& view = gate.view();
  if (view[at].op != Op::Branch || view[at + 1].op != Op::Jump || !is_label(view, at + 2, view[at].label)) return false;
  const auto opposite = inverted(view[at], view[at + 1].label, gate.options().rules.isa);
  return opposite && !gate.reshape({"invert-branch", {{at, at + 2, {*opposite}}}});
}

/// A block that is only a jump, and that nothing falls into, is passed by.
bool thread_jump(Gate& gate, Position at) {
  const View& view = gate.view();
  if (view[at].op != Op::Jump || at < 2 || view[at - 1].op != Op::Label || view[at - 2].falls_through()) return false;
  const Label passed = view[at - 1].label;
  if (passed == view[at].label) return false;
  Step step{"thread-jump", {}, {{at, skipped()}}};
  for (Position other = 0; other < view.code().size(); ++other) {
    Insn insn = view[other];
    if (other == at - 1) step.edits.push_back({at - 1, at + 1, {}});
    if (!insn.has_target() || insn.label != passed) continue;
    insn.label = view[at].label;
    step.edits.push_back({other, other + 1, {insn}});
  }
  return !gate.reshape(std::move(step));
}

/// A block that only this jump leads to, and that ends in a jump or an exit, takes the jump's place.
bool pull_block(Gate& gate, Position at) {
  const View& view = gate.view();
  if (view[at].op != Op::Jump) return false;
  const Block& target = view.target_of(at);
  if (target.predecessors.size() != 1 || target.begin == 0) return false;
  Position end = target.body;
  while (view[end].falls_through() && view[end].op != Op::Label) ++end;
  if (view[end++].op == Op::Label || (at >= target.begin && at < end)) return false;
  Step step{"move-block", {{at, at + 1, view.lines(target.body, end)}, {target.begin, end, {}}}};
  std::ranges::sort(step.edits, {}, &Edit::begin);
  return !gate.reshape(std::move(step));
}

/// A jump to an exit, or to the setting of the result before one, becomes a copy of those. That only saves time.
bool copy_exit(Gate& gate, Position at) {
  const View& view = gate.view();
  if (view[at].op != Op::Jump || gate.objective().goal() != Goal::Latency) return false;
  const Block& target = view.target_of(at);
  const bool sets_result =
      target.end - target.body == 2 && view[target.body].is(Alu::Mov) && view[target.body].ref == kNoRef;
  if (view[target.end - 1].op != Op::Exit || (target.end - target.body != 1 && !sets_result)) return false;
  return !gate.reshape({"copy-exit", {{at, at + 1, view.lines(target.body, target.end)}}, {{target.body, skipped()}}});
}

/// Calls, and accesses that may be to different kinds of memory, are verified and patched for each place on its own.
bool can_share(const View& view, Position a, Position b) {
  const Insn& insn = view[a];
  if (insn != view[b] || insn.ref != kNoRef) return false;
  const Space space = view.typed().footprint(a).space;
  if (insn.accesses_memory())
    return space == view.typed().footprint(b).space && space != Space::Unknown &&
           (space != Space::Stack || insn.base() == kFramePointer);
  return insn.op == Op::Alu || insn.op == Op::Swap || insn.op == Op::LoadImm ? !view.typed().footprint(a).moves_pointer
                                                                             : false;
}

Label unused_label(const View& view) {
  Label label = 0;
  for (const Insn& insn : view.code()) label = std::max({label, insn.label, insn.origin});
  return label + 1;
}

}  // namespace

bool straighten_jumps(Gate& gate, Position at) {
  const Insn& insn = gate.view()[at];
  if ((insn.op == Op::Jump || insn.op == Op::Branch) && is_label(gate.view(), at + 1, insn.label)) {
    return !gate.reshape({"idle-jump", {{at, at + 1, {}}}});
  }
  return invert_branch(gate, at) || thread_jump(gate, at) || pull_block(gate, at) || copy_exit(gate, at);
}

bool merge_tails(Gate& gate, Position at) {
  const View& view = gate.view();
  if (view[at].op != Op::Jump) return false;
  const Block& target = view.target_of(at);
  // Only the lines that fall into the target are shared, since the way to them then takes no more jumps than before.
  Position length = 0;
  while (length < std::min(at, target.begin) && can_share(view, at - length - 1, target.begin - length - 1)) ++length;
  if (length == 0) return false;
  const Position shared = target.begin - length;
  const bool has_label = shared > 0 && view[shared - 1].op == Op::Label;
  const Label label = has_label ? view[shared - 1].label : unused_label(view);
  Step step{"merge-tails", {{at - length, at + 1, {make_jump(label)}}}};
  if (!has_label) step.edits.push_back({shared, shared, {make_label(label)}});
  if (has_label) step.certificate[shared] = skipped();
  std::ranges::sort(step.edits, {}, &Edit::begin);
  return !gate.reshape(std::move(step));
}

}  // namespace bpftrim
