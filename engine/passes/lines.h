#pragma once

#include <optional>
#include <set>
#include <vector>

#include "bpf/loader_shapes.h"
#include "passes/view.h"
#include "proof/step/step.h"

// What several proposers ask about lines and edges.

namespace bpftrim {

/// Whether an instruction does nothing but set a register, so that it may be moved or dropped.
bool is_pure(const Insn& insn, const Footprint& footprint, const Rules& rules);
/// Whether it sets a register from registers and constants alone.
bool only_computes(const Insn& insn);
/// The constant that it sets, if it is a plain move or load of one.
std::optional<std::uint64_t> constant_set_by(const Insn& insn);
/// One instruction that sets a register to a constant, in one slot if it can be.
Insn set_constant(Reg reg, std::uint64_t value);

/// Whether two lines without jumps may run in either order.
bool are_independent(const View& view, Position a, Position b, const Rules& rules);
/// The last line before `at` in its block that writes `reg`.
std::optional<Position> last_write(const View& view, Position at, Reg reg);
/// Where the few lines start that lead up to `at` in its block, and only compute.
Position start_of_lead(const View& view, Position at);
/// The lines after which `at` can run.
std::vector<Position> lines_before(const View& view, Position at);

/// The lines whose value of `reg` may still be there after one of `lines`. In a very large function, only the nearest.
std::set<Position> definitions_reaching(const View& view, std::vector<Position> lines, Reg reg);

/// The branch that jumps to `target` when `branch` does not jump, if the ISA level has one.
std::optional<Insn> inverted(const Insn& branch, Label target, int isa);

/// A branch around a few lines that only compute, with the lines that lead up to it.
struct ShortBranch {
  Position begin = 0;
  Position branch = 0;
  /// The label where its two ways meet.
  Position end = 0;
};

std::optional<ShortBranch> short_branch_at(const View& view, Position at);

/// A way out of a block.
struct Edge {
  /// The block's last line.
  Position last = 0;
  bool is_taken = false;
  bool operator==(const Edge&) const = default;
};

std::vector<Edge> edges_into(const View& view, const Block& block);
const Block& destination_of(const View& view, Edge edge);
/// What is `known` on an edge, or else what is true there.
Evaluator state_on(const View& view, Edge edge, const ValueAnalysis* known = nullptr);

/// The concrete machine of the semantics, for code that only computes and jumps.
struct RegisterMachine : ConcreteDomain {
  std::array<Word, kRegisterCount> regs{};

  /// Says whether it jumps.
  bool run(const Insn& insn) {
    const Word operand = insn.src == kNoReg ? insn.imm : regs[insn.src];
    if (insn.op == Op::Branch) return is_taken(*this, insn, regs[insn.dst], operand) != 0;
    if (insn.op == Op::LoadImm) regs[insn.dst] = operand;
    if (insn.op == Op::Alu || insn.op == Op::Swap) regs[insn.dst] = compute(*this, insn, regs[insn.dst], operand);
    return insn.op == Op::Jump;
  }
};

}  // namespace bpftrim
