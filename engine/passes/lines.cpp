#include "passes/lines.h"

#include <algorithm>
#include <utility>

namespace bpftrim {
namespace {

bool share_stack(const Footprint& a, const Footprint& b) {
  for (const StackSpan& mine : a.spans()) {
    for (const StackSpan& theirs : b.spans()) {
      const bool writes = mine.use != StackSpan::Use::Read || theirs.use != StackSpan::Use::Read;
      if (writes && (mine.bytes() & theirs.bytes()).any()) return true;
    }
  }
  return false;
}

}  // namespace

bool is_pure(const Insn& insn, const Footprint& footprint, const Rules& rules) {
  if (insn.op != Op::Load || insn.ref != kNoRef) return only_computes(insn);
  return footprint.space == Space::Stack || footprint.space == Space::Packet ||
         (footprint.space == Space::Shared && rules.merge_shared);
}

bool only_computes(const Insn& insn) {
  return !may_be_patched(insn) && (insn.op == Op::Alu || insn.op == Op::Swap || insn.op == Op::LoadImm);
}

std::optional<std::uint64_t> constant_set_by(const Insn& insn) {
  if (may_be_patched(insn) || (insn.op != Op::LoadImm && (!insn.is(Alu::Mov) || insn.src != kNoReg)))
    return std::nullopt;
  return insn.imm & size_mask(insn.size);
}

Insn set_constant(Reg reg, std::uint64_t value) {
  const auto imm = static_cast<std::int64_t>(value);
  if (std::in_range<std::int32_t>(imm)) return make_alu(Alu::Mov, 8, reg, imm_operand(imm));
  return value <= size_mask(4) ? make_alu(Alu::Mov, 4, reg, imm_operand(imm)) : make_load_imm(reg, imm);
}

bool are_independent(const View& view, Position a, Position b, const Rules& rules) {
  const Insn& first = view[a];
  const Insn& second = view[b];
  const Footprint& mine = view.typed().footprint(a);
  const Footprint& theirs = view.typed().footprint(b);
  if ((writes(first) & (theirs.registers | writes(second))) != 0 || (mine.registers & writes(second)) != 0)
    return false;
  if (share_stack(mine, theirs)) return false;
  const auto is_private = [&](const Insn& insn, Space space) {
    return insn.op != Op::Atomic && (space == Space::Packet || (space == Space::Shared && rules.merge_shared));
  };
  const auto is_local = [](const Insn& insn, Space space) { return only_computes(insn) || space == Space::Stack; };
  if (is_local(first, mine.space) || is_local(second, theirs.space)) return true;
  const auto is_barrier = [](const Insn& insn, Space space) {
    return space == Space::Unknown || insn.op == Op::Atomic;
  };
  if (is_barrier(first, mine.space) || is_barrier(second, theirs.space)) return false;
  if (mine.space != theirs.space) return is_private(first, mine.space) || is_private(second, theirs.space);
  return is_private(first, mine.space) && ((first.op == Op::Load && second.op == Op::Load) ||
                                           (first.base() == second.base() && (first.off + first.size <= second.off ||
                                                                              second.off + second.size <= first.off)));
}

std::optional<Position> last_write(const View& view, Position at, Reg reg) {
  for (Position before = at; before-- > view.block_at(at).body;) {
    if ((writes(view[before]) & reg_bit(reg)) != 0) return before;
  }
  return std::nullopt;
}

Position start_of_lead(const View& view, Position at) {
  constexpr Position kMaxLead = 4;
  Position begin = at;
  while (begin > view.block_at(at).body && at - begin < kMaxLead && only_computes(view[begin - 1])) --begin;
  return begin;
}

std::vector<Position> lines_before(const View& view, Position at) {
  const Block& block = view.block_at(at);
  if (at > block.body) return {at - 1};
  std::vector<Position> lines;
  for (const BlockId from : block.predecessors) lines.push_back(view.graph()[from].end - 1);
  return lines;
}

std::set<Position> definitions_reaching(const View& view, std::vector<Position> lines, Reg reg) {
  constexpr std::size_t kMaxBlocks = 1000;
  std::set<Position> found;
  std::vector<bool> is_seen(view.code().size());
  for (std::size_t count = 0; !lines.empty() && count < kMaxBlocks; ++count) {
    Position at = lines.back();
    lines.pop_back();
    for (; !is_seen[at]; --at) {
      is_seen[at] = true;
      if ((writes(view[at]) & reg_bit(reg)) != 0) {
        found.insert(at);
        break;
      }
      if (at > view.block_at(at).body) continue;
      std::ranges::copy(lines_before(view, at), std::back_inserter(lines));
      break;
    }
  }
  return found;
}

std::optional<Insn> inverted(const Insn& branch, Label target, int isa) {
  if (branch.op != Op::Branch || branch.cond == Cond::Set) return std::nullopt;
  Insn opposite = branch;
  opposite.cond = negated(branch.cond);
  opposite.label = target;
  if (isa_level(opposite) > isa && branch.src != kNoReg) {
    std::swap(opposite.dst, opposite.src);
    opposite.cond = mirrored(opposite.cond);
  }
  return isa_level(opposite) <= isa ? std::optional(opposite) : std::nullopt;
}

std::optional<ShortBranch> short_branch_at(const View& view, Position at) {
  constexpr Position kMaxSide = 4;
  if (view[at].op != Op::Branch) return std::nullopt;
  ShortBranch window{start_of_lead(view, at), at, at + 1};
  while (only_computes(view[window.end]) && !view.typed().footprint(window.end).moves_pointer) ++window.end;
  if (view[window.end] != make_label(view[at].label) || window.end - at - 1 > kMaxSide) return std::nullopt;
  return window;
}

std::vector<Edge> edges_into(const View& view, const Block& block) {
  const BlockId id = view.graph().block_at(block.begin);
  std::vector<Edge> edges;
  for (const BlockId from : block.predecessors) {
    const Block& source = view.graph()[from];
    const Edge jumping{source.end - 1, true};
    edges.push_back({jumping.last, source.taken == id && std::ranges::count(edges, jumping) == 0});
  }
  return edges;
}

const Block& destination_of(const View& view, Edge edge) {
  return edge.is_taken ? view.target_of(edge.last) : view.block_at(edge.last + 1);
}

Evaluator state_on(const View& view, Edge edge, const ValueAnalysis* known) {
  Evaluator evaluator = (known == nullptr ? view.truth() : *known).at(edge.last);
  evaluator.run(view[edge.last], view.typed().footprint(edge.last));
  evaluator.follow(view[edge.last], edge.is_taken);
  return evaluator;
}

}  // namespace bpftrim
