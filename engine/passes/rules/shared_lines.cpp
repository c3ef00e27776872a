#include "passes/rules/shared_lines.h"

#include <algorithm>

#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"

namespace bpftrim {
namespace {

/// Without the precautions, which merged code takes for both.
std::vector<StackSpan> needed_spans(const Footprint& footprint) {
  std::vector<StackSpan> spans;
  std::ranges::copy_if(footprint.spans(), std::back_inserter(spans),
                       [](const StackSpan& span) { return !span.is_precaution; });
  return spans;
}

}  // namespace

std::vector<Edge> edges_out_of(const View& view, Position at) {
  std::vector<Edge> edges;
  if (view[at].falls_through()) edges.push_back({at, false});
  if (view[at].has_target()) edges.push_back({at, true});
  return edges;
}

// The kernel patches an access for one kind of pointer, a call for one map, and arithmetic for an arena or not.
bool can_serve_both(const View& view, Position a, Position b) {
  const Insn& insn = view[a];
  const Footprint& mine = view.typed().footprint(a);
  const Footprint& theirs = view.typed().footprint(b);
  if (mine.space != theirs.space || !std::ranges::equal(needed_spans(mine), needed_spans(theirs))) return false;
  if (insn.accesses_memory()) {
    const auto base_at = [&](Position at) { return view.truth().at(at).state().regs[view[at].base()]; };
    return mine.space != Space::Unknown || base_at(a).id == base_at(b).id;
  }
  if (insn.op != Op::Call && (insn.op != Op::Alu || insn.size != 8 || is_move(insn.alu))) return insn.op != Op::Cast;
  const TypeState my_types = view.typed().types_at(a);
  const TypeState their_types = view.typed().types_at(b);
  if (insn.op == Op::Alu) {
    Kinds kinds = my_types.regs[insn.dst].kinds | their_types.regs[view[b].dst].kinds;
    if (insn.src != kNoReg) kinds |= my_types.regs[insn.src].kinds;
    if (view[b].src != kNoReg) kinds |= their_types.regs[view[b].src].kinds;
    if ((kinds & kind::kForeign) != 0 && has_arena_mark(view.typed().environment())) return false;
    return view[b].src == kNoReg || (kinds & (kind::kShared | kind::kStack)) == 0;
  }
  if (may_be_patched_by_site(insn, view.typed().environment())) return false;
  // A tail call is a direct jump only if every path gives it the same slot.
  if (insn == make_helper_call(kTailCallHelper)) {
    const std::optional<LoaderShape> shape = static_tail_call(view.code(), a);
    return shape && shape == static_tail_call(view.code(), b);
  }
  for (Reg reg = 1; reg <= 5; ++reg) {
    const Type type = my_types.regs[reg];
    if ((mine.registers & reg_bit(reg)) == 0 || !type.may_be(kind::kMap | kind::kStack)) continue;
    if (!type.exact || type != their_types.regs[reg]) return false;
  }
  return true;
}

bool can_run_last(const View& view, std::span<const Position> lines, std::size_t index, const Rules& rules) {
  return std::ranges::all_of(lines.subspan(index + 1),
                             [&](Position other) { return are_independent(view, lines[index], other, rules); });
}

}  // namespace bpftrim
