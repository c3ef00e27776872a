// A verifier translates each access to the context by its own offset, and so refuses one through a pointer that has
// been moved. It says how far. Where paths have moved it by different amounts, each gets an access of its own, one
// path a round, and the old access stays for the rest.

#include <algorithm>
#include <utility>

#include "passes/repair/proposer.h"
#include "passes/repair/slice.h"

namespace bpftrim {
namespace {

/// The access, with the distance taken from its pointer and added to its offset.
Code access_from_start(const View& view, Position at, std::int64_t distance) {
  Insn access = view[at];
  const Reg base = access.base();
  access.off = static_cast<std::int16_t>(access.off + distance);
  Code lines{make_addition(base, -distance), access};
  if ((writes(access) & reg_bit(base)) == 0 && view.liveness().after(at).has(base))
    lines.push_back(make_addition(base, distance));
  return lines;
}

Insn jump_past_line(const RepairBench& bench, Insertion& insertion) {
  const Position next = bench.refused.at + 1;
  const Insn& line = bench.view()[next];
  return make_jump(line.op == Op::Label ? line.label : insertion.draft().label_before(next));
}

/// The index in the path of the first line that other paths reach too, after the refused pointer's offset is chosen.
std::optional<std::size_t> join_on_path(const RepairBench& bench) {
  constexpr std::size_t kLongestCopy = 48;
  const View& view = bench.view();
  const std::vector<Position>& path = bench.refused.path;
  Places places{{bench.line().base()}};
  std::optional<std::size_t> passed;
  std::optional<std::size_t> found;
  for (std::size_t index = path.size(); index > 0 && path.size() - index < kLongestCopy; --index) {
    const Position at = index == path.size() ? bench.refused.at : path[index];
    if (view.block_at(at).body == at && view.block_at(at).predecessors.size() > 1) passed = index;
    const Insn& before = view[path[index - 1]];
    const bool sets_offset = before.op == Op::LoadImm || (before.op == Op::Alu && !before.is_copy());
    if (trace_back(places, before, view.typed().footprint(path[index - 1])) && sets_offset) found = passed;
  }
  return found;
}

/// Gives the path that the verifier took its own copy of the lines from the join up to the access.
bool offer_copy_of_path(RepairBench& bench, std::size_t join) {
  const View& view = bench.view();
  std::vector<Position> path = bench.refused.path;
  path.push_back(bench.refused.at);
  const auto jumps = [&](std::size_t index) {
    return view[path[index]].has_target() && view.target_of(path[index]).body == path[index + 1];
  };
  Insertion copy = bench.insertion("context-access", Spot::on(view, {path[join - 1], jumps(join - 1)}));
  for (std::size_t index = join; index < path.size(); ++index) {
    const Position at = path[index];
    if (view.block_at(at).body == at) copy.draft().skip_cut(at);
    if (index + 1 == path.size()) {
      copy.add(access_from_start(view, at, bench.refused.offset));
    } else if (!jumps(index)) {
      copy.add(view[at]);
    } else if (view[at].is_conditional()) {
      copy.add_unless(view[at], Code{make_jump(copy.draft().label_before(view.block_at(at + 1).body))});
    }
  }
  copy.add(jump_past_line(bench, copy));
  return bench.offer(copy.step_until(bench.refused.at));
}

/// The same where the offset is added just before the access: a test of the offset leads to the copy.
bool offer_copy_for_offset(RepairBench& bench) {
  const View& view = bench.view();
  const Position at = bench.refused.at;
  const Reg base = bench.line().base();
  std::int64_t rest = bench.refused.offset;
  std::optional<Position> addition = last_write(view, at, base);
  for (; addition && view[*addition].is(Alu::Add) && view[*addition].src == kNoReg;
       addition = last_write(view, *addition, base)) {
    rest -= view[*addition].imm;
  }
  if (!addition || !view[*addition].is(Alu::Add)) return false;
  const Insn& sum = view[*addition];
  const Evaluator known = view.truth().at(*addition);
  const bool is_mirrored = !known.types().regs.at(sum.dst).may_be(kind::kContext);
  const Reg offset = is_mirrored ? sum.dst : sum.src;
  const Value& pointer = known.state().regs.at(is_mirrored ? sum.src : sum.dst);
  if (known.state().regs.at(offset).is_constant()) return false;
  if (pointer.nature == Nature::Pointer && pointer.number.is_constant()) rest -= pointer.number.smin;

  Insertion copy = bench.insertion("context-access", {*addition});
  Code lines = view.lines(*addition, at);
  std::ranges::copy(access_from_start(view, at, bench.refused.offset), std::back_inserter(lines));
  lines.push_back(jump_past_line(bench, copy));
  copy.add_unless(make_branch(Cond::Ne, 8, offset, imm_operand(rest), 0), lines);
  return bench.offer(copy.step_until(at));
}

}  // namespace

bool propose_plain_context(RepairBench& bench) {
  const Insn& line = bench.line();
  const std::int64_t distance = bench.refused.offset;
  if (!line.accesses_memory() || line.ref != kNoRef || !std::in_range<std::int16_t>(line.off + distance)) return false;
  const std::optional<std::size_t> join = join_on_path(bench);
  const bool is_in_loop =
      join && is_loop_head(bench.view().graph(),
                           bench.view().graph().block_at(*join < bench.refused.path.size() ? bench.refused.path[*join]
                                                                                           : bench.refused.at));
  return (join && !is_in_loop && offer_copy_of_path(bench, *join)) || offer_copy_for_offset(bench) ||
         bench.offer_instead("context-access", access_from_start(bench.view(), bench.refused.at, distance));
}

}  // namespace bpftrim
