// Which numbers to bound: for an offset or a size that a verifier refuses, and for a loop that it cannot finish.

#include <algorithm>
#include <bit>

#include "bpf/helpers.h"
#include "passes/repair/proposer.h"
#include "passes/repair/ranges.h"

namespace bpftrim {
namespace {

/// Each one costs some dozens of proofs.
constexpr std::size_t kMostSubjects = 16, kMostAdditions = 4;

/// The registers from which the refused line takes its pointers, offsets and sizes.
RegSet checked_registers(const RepairBench& bench) {
  const Insn& line = bench.line();
  if (line.accesses_memory()) return reg_bit(line.base());
  const Prototype* prototype = prototype_of(line);
  RegSet registers = bench.view().typed().footprint(bench.refused.at).registers;
  for (Reg reg = 1; prototype != nullptr && reg <= prototype->last_register(); ++reg) {
    const Argument argument = prototype->argument(reg);
    if (argument == Argument::Plain || argument == Argument::Address) registers &= ~reg_bit(reg);
  }
  return registers;
}

Slice slice_of(const RepairBench& bench) {
  Slice slice(bench.view());
  slice.add(bench.refused.at, checked_registers(bench));
  return slice;
}

/// The additions to pointers that lead to the refused line, or that line itself.
std::vector<Position> additions_of(const RepairBench& bench) {
  std::vector<Position> lines = slice_of(bench).lines();
  lines.insert(lines.begin(), bench.refused.at);
  std::erase_if(lines, [&](Position at) { return !adds_to_pointer(bench.view(), at); });
  lines.resize(std::min(lines.size(), kMostAdditions));
  return lines;
}

/// The operand of such an addition that is not the pointer.
Reg index_in(const View& view, Position at) {
  const TypeState types = view.typed().types_at(at);
  const Insn& addition = view[at];
  const bool is_mirrored = !types.regs.at(addition.src).may_be(kind::kNumber) ||
                           types.regs.at(addition.dst).kinds == kind::kNumber ||
                           types.regs.at(addition.src).may_be(kind::kShared);
  return is_mirrored ? addition.dst : addition.src;
}

bool is_small_to_verifier(const View& view, const Holding& number) {
  constexpr std::uint64_t kSmall = 1U << 14U;
  return number.spot.known_by(view.derived(), view).state().regs.at(number.reg).number.umax < kSmall;
}

/// The branches by which runs leave the loop that an edge closes.
std::vector<Position> exits_of_loop(const FlowGraph& graph, BlockId latch, BlockId head) {
  std::set<BlockId> body{head};
  graph.flow_backward({latch}, [&](BlockId id) { return body.insert(id).second; });
  std::vector<Position> exits;
  for (const BlockId id : body) {
    if (std::ranges::any_of(graph[id].successors(), [&](BlockId next) { return !body.contains(next); }))
      exits.push_back(graph[id].end - 1);
  }
  return exits;
}

std::vector<Holding> numbers_ending_loops(const View& view) {
  const FlowGraph& graph = view.graph();
  Slice slice(view);
  for (const BlockId latch : graph.order()) {
    for (const BlockId head : graph[latch].successors()) {
      if (!graph.is_back_edge(latch, head)) continue;
      for (const Position at : exits_of_loop(graph, latch, head)) slice.add(at, reads(view[at]));
    }
  }
  return slice.loop_entries();
}

}  // namespace

bool propose_ranges(RepairBench& bench) {
  const View& view = bench.view();
  std::vector<Holding> numbers;
  const auto add = [&](Position at, RegSet registers) {
    const Evaluator known = view.truth().at(at);
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      const Value& value = known.state().regs.at(reg);
      if ((registers & reg_bit(reg)) != 0 && value.nature != Nature::Pointer && !value.is_constant())
        numbers.push_back({{at}, reg});
    }
  };
  if (!bench.line().accesses_memory()) add(bench.refused.at, checked_registers(bench));
  const Slice slice = slice_of(bench);
  for (const Position at : slice.lines()) {
    if (view[at].op == Op::Alu && (adds_to_pointer(view, at) || !view[at].is_copy())) add(at, reads(view[at]));
  }
  numbers.resize(std::min(numbers.size(), kMostSubjects));
  std::ranges::copy(slice.loop_entries(), std::back_inserter(numbers));
  return std::ranges::any_of(numbers, [&](const Holding& number) {
    return bench.offer(Advance::AnyOtherRefusal, [&] { return show_range(bench.history, number, bench.solver); });
  });
}

// A compiler may add an index to a pointer before it tests the index. The sum is not used where the test fails, so
// the addition can be left out there.
bool propose_guarded_additions(RepairBench& bench) {
  const View& view = bench.view();
  return std::ranges::any_of(additions_of(bench), [&](Position at) {
    const Insn& addition = view[at];
    const Reg index = index_in(view, at);
    const auto guarded = [&](std::int64_t bound) {
      Insertion insertion = bench.insertion("bound", {at});
      const Insn is_beyond = make_branch(Cond::Gt, 8, index, imm_operand(bound), 0);
      if (index == addition.dst) {
        insertion.add_if(is_beyond, Code{make_alu(Alu::Mov, 8, index, imm_operand(0))});
      } else {
        insertion.drop_line();
        insertion.add_unless(is_beyond, Code{addition});
      }
      // Without claims, the proof follows the sum to wherever it is used.
      return insertion.step_without_claims();
    };
    const auto bound = Certifier(bench.history, bench.solver).least(0, kLargestBound, guarded);
    return bound && bench.offer(guarded(*bound), Advance::PastTheLine);
  });
}

// A verifier takes no negative variable as an offset into a map's value, even where the sum is within it.
bool propose_raised_offsets(RepairBench& bench) {
  return std::ranges::any_of(additions_of(bench), [&](Position at) {
    const Insn& addition = bench.view()[at];
    const Reg index = index_in(bench.view(), at);
    const auto range = true_range(bench.history, {{{at}, index}}, kLargestBound, bench.solver);
    if (!range || range->low >= 0 || addition.alu != Alu::Add) return false;
    const Operand width = imm_operand(range->high - range->low);
    Insertion insertion = bench.insertion("bound", {at});
    insertion.drop_line();
    insertion.add(make_addition(index, -range->low));
    insertion.add_if(make_branch(Cond::Gt, 8, index, width, 0), Code{make_alu(Alu::Mov, 8, index, width)});
    insertion.add(Code{addition, make_addition(addition.dst, range->low)});
    if (index != addition.dst) insertion.add(make_addition(index, range->low));
    return bench.offer(insertion.step(), Advance::PastTheLine);
  });
}

// A test shows nothing of a packet pointer whose offset may be large, and the refusal does not say so.
bool propose_bounded_offsets(RepairBench& bench) {
  std::vector<Position> additions = additions_of(bench);
  std::ranges::sort(additions, std::greater{});
  return bench.offer(Advance::None, [&] {
    const std::size_t count = bench.history.steps().size();
    for (const Position at : additions) {
      for (const Reg reg : {bench.view()[at].src, bench.view()[at].dst}) {
        if (!is_small_to_verifier(bench.view(), {{at}, reg}) && show_range(bench.history, {{at}, reg}, bench.solver))
          break;
      }
    }
    return bench.history.steps().size() > count;
  });
}

// With the upper half of a size cleared at the call, that half is dead in all that the size is computed from.
bool propose_narrow_sizes(RepairBench& bench) {
  const Position at = bench.refused.at;
  const RegSet sizes = bench.view().typed().footprint(at).bounded & helper_of(bench.line()).prototype.narrow;
  Insertion insertion = bench.insertion("bound", {at});
  const State known = bench.view().derived().at(at).release_state();
  bool is_wide = false;
  for (Reg reg = 1; reg <= kLastArgument; ++reg) {
    if ((sizes & reg_bit(reg)) == 0 || known.regs.at(reg).number.fits(4)) continue;
    insertion.add(make_low_half(reg, reg));
    is_wide = true;
  }
  return is_wide && bench.offer(insertion.step());
}

bool propose_splits(RepairBench& bench, Advance advance) {
  for (const Position at : additions_of(bench)) {
    for (const Reg reg : {bench.view()[at].src, bench.view()[at].dst}) {
      const Subject subject{{{at}, reg}, bench.refused.at};
      auto range = true_range(bench.history, {{{at}, reg}}, kLargestSplit, bench.solver);
      // Only the call may show that the upper half does not count.
      if (!range) range = true_range(bench.history, subject, kLargestSplit, bench.solver);
      if (!range || range->low < 0) continue;
      // Where the buffer has room to spare, a few wide ranges do, and cost a verifier much less.
      const int width = std::bit_width(static_cast<std::uint64_t>(range->high));
      for (const int coarseness : std::set<int, std::greater<>>{std::max(width - 3, 0), width / 3, 0}) {
        if (coarseness > 0 && advance != Advance::PastTheLine) continue;
        if (bench.offer(advance,
                        [&] { return split_by_value(bench.history, subject, *range, coarseness, bench.solver); })) {
          return true;
        }
      }
    }
  }
  return false;
}

bool bound_loops(FunctionHistory& history, Solver& solver, bool splits) {
  std::vector<Holding> numbers = numbers_ending_loops(history.view());
  // New lines move only what follows them.
  std::ranges::stable_sort(numbers, std::greater{}, [](const Holding& number) { return number.spot.at; });
  const std::size_t count = history.steps().size();
  for (const Holding& number : numbers) {
    const auto range = splits ? true_range(history, {number}, kLargestSplit, solver) : std::nullopt;
    lands_if(history, [&] {
      return range && range->low >= 0 ? split_by_value(history, {number}, *range, 0, solver)
                                      : show_range(history, number, solver);
    });
  }
  return history.steps().size() > count;
}

}  // namespace bpftrim
