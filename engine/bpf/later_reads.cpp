#include "bpf/later_reads.h"

#include <utility>

namespace bpftrim {
namespace {

/// Whether a pointer to a value may have another kind than `kShared`. It may if it comes from a caller, a callee, the
/// context of an iterator or an unknown map, or has been in an unknown slot. What is loaded from a value never is one.
bool may_lose_track_of_values(const TypedCode& code) {
  const Environment& environment = code.environment();
  if (environment.hook == Hook::Other || environment.hook == Hook::Unknown) return true;
  for (Position at = 0; at < code.code().size(); ++at) {
    const Insn& insn = code[at];
    const Footprint& footprint = code.footprint(at);
    if (insn.accesses_memory() && footprint.space != Space::Stack && !footprint.spans().empty()) return true;
    if (insn.op != Op::Call || !code.is_reachable(at)) continue;
    TypeState types = code.types_at(at);
    advance(types, insn, footprint, environment);
    if (types.regs[0].may_be(kind::kForeign)) return true;
  }
  return false;
}

}  // namespace

LaterReads reads_from(const TypedCode& code, Position first) {
  const FlowGraph& graph = code.graph();
  std::vector<LaterReads> at_heads(graph.blocks().size());
  const auto from = [&](Position at, const Block& block) {
    LaterReads later;
    for (const BlockId next : block.successors()) {
      later.registers |= at_heads[next].registers;
      later.stack |= at_heads[next].stack;
    }
    // Bytes that a line only may write count as read by it, too.
    const Usage usage = code.usage_of(at, block.end);
    return LaterReads{static_cast<RegSet>(usage.read | (later.registers & ~usage.written)),
                      usage.stack_read | (later.stack & ~usage.stack_written)};
  };
  graph.flow_backward(graph.order(), [&](BlockId id) {
    const LaterReads reads = from(graph[id].begin, graph[id]);
    return std::exchange(at_heads[id], reads) != reads;
  });
  return from(first, graph[graph.block_at(first)]);
}

bool keeps_value_pointer(const TypedCode& code, Position at) {
  TypeState types = code.types_at(at);
  advance(types, code[at], code.footprint(at), code.environment());
  const Kinds suspects = kind::kShared | (may_lose_track_of_values(code) ? kind::kForeign | kind::kContext : 0);
  const LaterReads later = reads_from(code, at + 1);
  for (Reg reg = kLastArgument + 1; reg < kFramePointer; ++reg) {
    if ((later.registers & reg_bit(reg)) != 0 && types.regs.at(reg).may_be(suspects)) return true;
  }
  for (int slot = 0; slot < kStackSlots; ++slot) {
    if (types.slots.at(slot).may_be(suspects) && (later.stack & stack_bytes(slot * 8, 8)).any()) return true;
  }
  return false;
}

}  // namespace bpftrim
