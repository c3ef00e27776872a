#include <algorithm>

#include "search/diff.h"
#include "search/directed.h"

namespace bpftrim {
namespace {

/// Whether the destination is read and written through the same field.
bool works_in_place(const Insn& insn) { return insn.op == Op::Swap || (insn.op == Op::Alu && !is_move(insn.alu)); }

bool has_fixed_registers(const Insn& insn) {
  return insn.op == Op::Call || insn.op == Op::Exit || insn.op == Op::LoadPacket ||
         (insn.op == Op::Atomic && writes(insn) != 0);
}

void rename_reads(Insn& insn, Reg from, Reg to) {
  if (insn.src == from) insn.src = to;
  if (insn.dst == from && (works_in_place(insn) || writes(insn) == 0)) insn.dst = to;
}

/// One life of a register: the points where it is live, and the definitions that reach them.
struct Web {
  std::set<Position> points;
  std::set<Position> definitions;
};

/// The life of `from` around the point `seed`, if all of it could be in `to`.
std::optional<Web> movable_web(const View& view, Position seed, Reg from, Reg to) {
  const Liveness& liveness = view.liveness();
  const auto defines = [&](const Insn& insn) { return (writes(insn) & reg_bit(from)) != 0 && !works_in_place(insn); };
  Web web;
  std::vector<Position> pending;
  const auto add = [&](Position at) {
    if (liveness.before(at).has(from) && web.points.insert(at).second) pending.push_back(at);
  };
  add(seed);
  while (!pending.empty()) {
    const Position at = pending.back();
    pending.pop_back();
    const Insn& insn = view[at];
    const bool is_read = (view.typed().footprint(at).registers & reg_bit(from)) != 0;
    if (at == 0 || liveness.before(at).has(to) || (is_read && has_fixed_registers(insn))) return std::nullopt;
    if (!defines(insn)) {
      if ((writes(insn) & reg_bit(to)) != 0 && liveness.after(at).has(from)) return std::nullopt;
      if (insn.falls_through()) add(at + 1);
      if (insn.has_target()) add(view.target_of(at).begin);
    }
    std::vector<Position> sources{at - 1};
    if (const Block& block = view.block_at(at); at == block.begin) {
      sources.clear();
      for (const BlockId id : block.predecessors) sources.push_back(view.graph()[id].end - 1);
    }
    for (const Position source : sources) {
      if (!defines(view[source])) {
        add(source);
      } else if (has_fixed_registers(view[source])) {
        return std::nullopt;
      } else {
        web.definitions.insert(source);
      }
    }
  }
  return web;
}

bool move_web(Gate& gate, Position seed, Reg from, Reg to) {
  const View& view = gate.view();
  const auto web = movable_web(view, seed, from, to);
  if (!web || web->points.empty()) return false;
  std::set<Position> touched = web->points;
  touched.insert(web->definitions.begin(), web->definitions.end());
  Step step{"coalesce"};
  for (const Position at : touched) {
    Insn insn = view[at];
    if (web->points.contains(at)) {
      rename_reads(insn, from, to);
      if (view.block_at(at).body == at) step.certificate[at].registers = {{to, from, ~std::uint64_t{0}}};
    }
    if (web->definitions.contains(at)) insn.dst = to;
    if (insn != view[at]) append_edit(step.edits, {at, at + 1, insn == make_copy(to, to) ? Code{} : Code{insn}});
  }
  return !gate.reshape(std::move(step));
}

RegSet mentions(const View& view, Position at) { return view.typed().footprint(at).registers | writes(view[at]); }

/// The line before `at` in its block that starts the value which `reg` then holds.
std::optional<Position> start_of_value(const View& view, Position at, Reg reg) {
  for (Position before = at; before-- > view.block_at(at).body;) {
    if ((mentions(view, before) & reg_bit(reg)) == 0) continue;
    if (has_fixed_registers(view[before])) break;
    if ((writes(view[before]) & reg_bit(reg)) != 0 && !works_in_place(view[before])) return before;
  }
  return std::nullopt;
}

/// Computes the operand of `operation` in `result`, applies `other` to it there, and drops the line `copy`.
bool work_in(Gate& gate, Position operation, Position copy, Reg result, Reg other) {
  const View& view = gate.view();
  const Reg operand = view[operation].src;
  const auto start = start_of_value(view, operation, operand);
  if (!start || operand == other || result == other) return false;
  Gate::Change change{std::min(*start, copy), std::max(operation, copy) + 1};
  for (Position at = change.begin; at < change.end; ++at) {
    Insn insn = view[at];
    if (at == operation) {
      insn = make_alu(insn.alu, insn.size, result, reg_operand(other));
    } else if (at == copy) {
      continue;
    } else if (at == *start) {
      insn.dst = result;
    } else if (const RegSet used = mentions(view, at);
               at > *start && at < operation && (used & reg_bit(operand)) != 0) {
      if (operand != result && (used & reg_bit(result)) != 0) return false;
      rename_reads(insn, operand, result);
    } else if ((used & reg_bit(result)) != 0 || (at > copy && (writes(insn) & reg_bit(other)) != 0)) {
      return false;
    }
    change.replacement.push_back(insn);
  }
  return !gate.substitute("commute", {change});
}

}  // namespace

bool coalesce_copy(Gate& gate, Position at) {
  const Insn copy = gate.view()[at];
  if (!copy.is_copy() || copy.src == kFramePointer || copy.src == copy.dst) return false;
  return move_web(gate, at + 1, copy.dst, copy.src) || move_web(gate, at, copy.src, copy.dst);
}

bool commute_operands(Gate& gate, Position at) {
  const View& view = gate.view();
  const Insn& insn = view[at];
  if (insn.op != Op::Alu || !is_commutative(insn.alu) || insn.src == kNoReg || insn.src == insn.dst) return false;
  if (view.liveness().after(at).has(insn.src)) return false;
  const Block& block = view.block_at(at);

  // a = x; a += t
  for (Position before = at; before-- > block.body;) {
    if ((mentions(view, before) & reg_bit(insn.dst)) == 0) continue;
    if (view[before].is_copy() && view[before].dst == insn.dst && work_in(gate, at, before, insn.dst, view[before].src))
      return true;
    break;
  }
  // a += t; b = a
  for (Position after = at + 1; after < block.end; ++after) {
    if ((mentions(view, after) & reg_bit(insn.dst)) == 0) continue;
    return view[after].is_copy() && view[after].src == insn.dst && !view.liveness().after(after).has(insn.dst) &&
           work_in(gate, at, after, view[after].dst, insn.dst);
  }
  return false;
}

}  // namespace bpftrim
