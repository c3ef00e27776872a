#include "analysis/values/liveness.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"
#include "bpf/semantics.h"

namespace bpftrim {
namespace {

using U64 = std::uint64_t;
constexpr U64 kAll = ~U64{0};
constexpr int kArrayKeySize = 4;

/// The bits of an input, the destination or else the operand, that some bits of the result depend on.
U64 needed_by_alu(const Insn& insn, U64 wanted, bool of_destination) {
  ConcreteDomain d;
  if (insn.op == Op::Swap) return compute(d, insn, wanted, 0);
  const U64 width = size_mask(insn.size);
  wanted &= width;
  const U64 with_carries = wanted == 0 ? 0 : kAll >> std::countl_zero(wanted);
  const bool is_constant = insn.src == kNoReg && !may_be_patched(insn);
  // Some JITs take more bits of a count than the ISA does.
  if (is_shift(insn.alu) && !of_destination) return size_mask(1);
  switch (insn.alu) {
    case Alu::Mov:
    case Alu::Xor: return wanted;
    case Alu::And: return is_constant ? wanted & insn.imm : wanted;
    case Alu::Or: return is_constant ? wanted & ~insn.imm : wanted;
    case Alu::Add:
    case Alu::Sub:
    case Alu::Mul:
    case Alu::Neg: return with_carries;
    case Alu::Lsh: return is_constant ? wanted >> insn.imm : with_carries;
    case Alu::Rsh: return is_constant ? wanted << insn.imm & width : width;
    case Alu::Arsh: {
      if (!is_constant) return width;
      const bool copies_sign = wanted > width >> insn.imm;
      return (wanted << insn.imm & width) | (copies_sign ? width ^ width >> 1 : 0);
    }
    case Alu::MovSx8: return size_mask(1);
    case Alu::MovSx16: return size_mask(2);
    case Alu::MovSx32: return size_mask(4);
    default: return width;
  }
}

U64 live_part(const StackSet& live, Place place) {
  U64 bits = 0;
  for (int i = 0; i < place.size; ++i) bits |= live[place.begin + i] ? U64{0xff} << (8 * i) : 0;
  return bits;
}

/// A helper's plain arguments may be anything, unless they stand for a pointer. All else that a call or a jump reads is
/// checked.
RegSet checked_inputs(const Insn& insn, const Footprint& footprint) {
  if (insn.accesses_memory()) return reg_bit(insn.base());
  RegSet checked = footprint.registers;
  if (const Prototype* prototype = insn.op == Op::Call ? prototype_of(insn) : nullptr) {
    for (Reg reg = 1; reg <= prototype->last_register(); ++reg) {
      const Argument argument = prototype->argument(reg);
      if (argument == Argument::Plain || argument == Argument::Address) checked &= ~reg_bit(reg);
    }
    checked |= prototype->nullable;
  }
  return checked;
}

}  // namespace

RegSet Live::registers() const {
  RegSet live = 0;
  for (Reg reg = 0; reg < kRegisterCount; ++reg) live |= has(reg) ? reg_bit(reg) : 0;
  return live;
}

void Live::add(const Live& other) {
  for (Reg reg = 0; reg < kRegisterCount; ++reg) bits[reg] |= other.bits[reg];
  stack |= other.stack;
  checked |= other.checked;
  checked_wide |= other.checked_wide;
  checked_stack |= other.checked_stack;
  array_keys |= other.array_keys;
}

void Live::step_back(const Insn& insn, const Footprint& footprint) {
  const RegSet written = writes(insn);
  const bool result_is_checked = (checked & written) != 0;
  const U64 wanted = insn.dst == kNoReg ? 0 : bits[insn.dst];
  const bool computes = insn.op == Op::Alu || insn.op == Op::Swap;
  for (RegSet rest = written; rest != 0; rest &= rest - 1) bits[std::countr_zero(rest)] = 0;
  const bool result_is_wide = (checked_wide & written) != 0;
  RegSet inputs = computes ? 0 : checked_inputs(insn, footprint);
  if (computes && (result_is_checked || footprint.moves_pointer)) inputs = footprint.registers;
  // A verifier follows a number into the frame of a caller.
  if (insn.op == Op::Store && footprint.may_reach_caller) inputs |= reg_bit(insn.src);
  const bool takes_low_half =
      insn.is_copy() ? !result_is_wide : insn.size == 4 || (insn.is(Alu::Lsh) && insn.imm == 32);
  checked = (checked & ~written) | inputs;
  checked_wide = (checked_wide & ~written) | (takes_low_half && !insn.accesses_memory() ? 0 : inputs);

  const auto needed = [&](Reg reg) -> U64 {
    if (computes) {
      const bool is_dst = reg == insn.dst && (insn.op == Op::Swap || !is_move(insn.alu));
      return (is_dst ? needed_by_alu(insn, wanted, true) : 0) |
             (reg == insn.src ? needed_by_alu(insn, wanted, false) : 0);
    }
    if (insn.op == Op::Branch)
      return size_mask(insn.size) &
             (insn.cond == Cond::Set && insn.src == kNoReg && !is_placeholder(insn) ? insn.imm : kAll);
    if (insn.op != Op::Store || reg == insn.dst || insn.ref != kNoRef) return kAll;
    return footprint.space == Space::Stack ? live_part(stack, footprint.place()) : size_mask(insn.size);
  };
  for (RegSet rest = footprint.registers; rest != 0; rest &= rest - 1) {
    const Reg reg = std::countr_zero(rest);
    const U64 more = needed(reg);
    bits[reg] |= more == 0 ? 1 : more;
  }

  for (const StackSpan& span : footprint.spans()) {
    if (span.use != StackSpan::Use::Overwrite) continue;
    const StackSet bytes = span.bytes();
    if (insn.op == Op::Store && (checked_stack & bytes).any()) {
      checked |= reg_bit(insn.src);
      checked_wide |= reg_bit(insn.src);
    }
    stack &= ~bytes;
    checked_stack &= ~bytes;
    array_keys &= ~bytes;
  }
  for (const StackSpan& span : footprint.spans()) {
    if (span.use == StackSpan::Use::Overwrite) continue;
    const StackSet bytes = span.bytes();
    stack |= bytes;
    if (span.is_precaution) continue;
    if (insn == make_helper_call(kLookupHelper) && span.size == kArrayKeySize) array_keys |= bytes;
    // A verifier follows a BPF function, or a callback, into the caller's stack.
    if (insn.op == Op::Call ? prototype_of(insn) == nullptr : result_is_checked) checked_stack |= bytes;
    if (insn.op == Op::Call && !span.vague && span.use == StackSpan::Use::Update) checked_stack &= ~bytes;
  }
}

Liveness::Liveness(const TypedCode& code) : code_(code), segments_(code.segments().size()) { solve(nullptr); }

Liveness::Liveness(const TypedCode& code, const Liveness& earlier)
    : code_(code), segments_(carried_over(code.segments(), earlier.segments_)), generation_(earlier.generation_ + 1) {
  solve(&earlier);
}

void Liveness::solve(const Liveness* earlier) {
  const FlowGraph& graph = code_.graph();
  for (const FlowStage& stage : std::views::reverse(graph.stages())) {
    const auto is_kept = [&](BlockId id) { return earlier != nullptr && is_left_as_before(id, stage, *earlier); };
    if (std::ranges::all_of(graph.blocks_of(stage), is_kept)) continue;
    if (stage.is_loop) {
      solve_loop(stage);
      continue;
    }
    const Block& block = graph[graph.blocks_of(stage).front()];
    Live live = block.next ? before(graph[*block.next].begin) : Live{};
    if (block.taken) live.add(before(graph[*block.taken].begin));
    run_block(block, live);
  }
}

/// Whether a block is a whole block of the earlier version, with the same successors and the same live in them.
bool Liveness::is_left_as_before(BlockId id, const FlowStage& stage, const Liveness& earlier) const {
  const Segments& segments = code_.segments();
  const Segments& old_segments = earlier.code_.segments();
  const Block& block = code_.graph()[id];
  const SegmentId first = segments.first_of(block);
  const SegmentId last = segments.last_of(block);
  for (SegmentId each = first; each <= last; ++each) {
    if (!segments_[each] || segments_[each]->footprints != code_.types_of(each)->footprints ||
        segments[each].earlier != segments[first].earlier + (each - first)) {
      return false;
    }
  }
  const Block& old = earlier.code_.graph()[old_segments[segments[last].earlier].block];
  const auto is_same = [&](std::optional<BlockId> to, std::optional<BlockId> old_to) {
    if (!to || !old_to) return !to && !old_to;
    const SegmentId now = segments.first_of(code_.graph()[*to]);
    const SegmentId then = old_segments.first_of(earlier.code_.graph()[*old_to]);
    if (code_.graph()[*to].turn < stage.end) return segments[now].earlier == then;
    return segments_[now] == earlier.segments_[then] ||
           segments_[now]->points.front() == earlier.segments_[then]->points.front();
  };
  return old_segments.first_of(old) == segments[first].earlier && old_segments.last_of(old) == segments[last].earlier &&
         is_same(block.next, old.next) && is_same(block.taken, old.taken);
}

void Liveness::solve_loop(const FlowStage& stage) {
  const FlowGraph& graph = code_.graph();
  std::vector<Live> heads(stage.end - stage.first);
  const auto live_after = [&](const Block& block) {
    Live live;
    for (const auto& to : {block.next, block.taken}) {
      if (to) live.add(graph[*to].turn < stage.end ? heads[*graph[*to].turn - stage.first] : before(graph[*to].begin));
    }
    return live;
  };
  std::vector<bool> is_pending(heads.size(), true);
  while (std::ranges::count(is_pending, true) > 0) {
    for (std::size_t index = heads.size(); index-- > 0;) {
      if (!is_pending[index]) continue;
      is_pending[index] = false;
      const Block& block = graph[graph.blocks_of(stage)[index]];
      Live live = live_after(block);
      for (Position at = block.end; at-- > block.body;) live.step_back(code_[at], code_.footprint(at));
      // The bit that marks a register as read can come and go, so only adding makes this end.
      live.add(heads[index]);
      if (std::exchange(heads[index], live) == live) continue;
      for (const BlockId from : block.predecessors) {
        if (graph[from].turn >= stage.first) is_pending[*graph[from].turn - stage.first] = true;
      }
    }
  }
  for (const BlockId id : graph.blocks_of(stage)) run_block(graph[id], live_after(graph[id]));
}

void Liveness::run_block(const Block& block, const Live& after) {
  const Live* live = &after;
  for (SegmentId id = code_.segments().last_of(block) + 1; id-- > code_.segments().first_of(block);) {
    const std::shared_ptr<const SegmentFootprints>& footprints = code_.types_of(id)->footprints;
    if (!segments_[id] || segments_[id]->footprints != footprints || segments_[id]->points.back() != *live) {
      std::vector<Live> points(footprints->lines.size() + 1, *live);
      for (std::size_t i = footprints->lines.size(); i-- > 0;) {
        points[i] = points[i + 1];
        points[i].step_back(code_[code_.segments()[id].begin + i], footprints->lines[i]);
      }
      segments_[id] = std::make_shared<SegmentLiveness>(footprints, std::move(points), generation_);
    }
    live = &segments_[id]->points.front();
  }
}

}  // namespace bpftrim
