#include "proof/step/direct_writes.h"

#include <algorithm>

#include "bpf/loader_shapes.h"

namespace bpftrim {
namespace {

/// The registers and stack bytes that may depend on what a loader sets.
struct SettingTaint {
  RegSet registers = 0;
  StackSet stack;

  bool operator==(const SettingTaint&) const = default;

  void run(const Insn& insn, const Footprint& footprint) {
    const bool is_on_stack = footprint.space == Space::Stack;
    const StackSet bytes = is_on_stack ? footprint.place().bytes() : StackSet();
    // A verifier knows nothing of what a helper returns.
    const bool is_helper = insn.op == Op::Call && insn.callee == Callee::Helper;
    const bool is_tainted = !is_helper && (may_be_patched(insn) || (footprint.registers & registers) != 0 ||
                                           (insn.op == Op::Load && (stack & bytes).any()));
    registers = is_tainted ? registers | writes(insn) : registers & ~writes(insn);
    if (insn.op == Op::Store) stack = is_tainted ? stack | bytes : stack & ~bytes;
  }
};

/// For each block, whether a setting may decide its branch.
std::vector<bool> blocks_decided_by_settings(const TypedCode& code) {
  const FlowGraph& graph = code.graph();
  std::vector<std::optional<SettingTaint>> heads(graph.blocks().size());
  std::vector<bool> is_decided(heads.size());
  heads[0].emplace();
  graph.flow_forward(0, [&](BlockId id, const auto& again) {
    SettingTaint taint = heads[id].value();
    for (Position at = graph[id].body; at < graph[id].end; ++at) taint.run(code[at], code.footprint(at));
    const Insn& last = code[graph[id].end - 1];
    is_decided[id] = last.op == Op::Branch && (is_placeholder(last) || (reads(last) & taint.registers) != 0);
    for (const BlockId next : graph[id].successors()) {
      const SettingTaint known = heads[next].value_or(taint);
      const SettingTaint both{static_cast<RegSet>(known.registers | taint.registers), known.stack | taint.stack};
      if (std::exchange(heads[next], both) != both) again(next);
    }
  });
  return is_decided;
}

}  // namespace

bool writes_packet_directly(const TypedCode& code) {
  const FlowGraph& graph = code.graph();
  std::vector<BlockId> writers;
  for (Position at = 0; at < code.code().size(); ++at) {
    if (code[at].op == Op::Store && code.footprint(at).space == Space::Packet) writers.push_back(graph.block_at(at));
  }
  if (writers.empty()) return false;
  const std::vector<bool> is_decided = blocks_decided_by_settings(code);
  std::vector<bool> leads_to_store(is_decided.size());
  graph.flow_backward(writers, [&](BlockId id) {
    const std::vector<BlockId> successors = graph[id].successors();
    const bool leads = std::ranges::count(writers, id) > 0 || !is_decided[id] ||
                       std::ranges::all_of(successors, [&](BlockId next) { return leads_to_store[next]; });
    if (!leads || leads_to_store[id]) return false;
    leads_to_store[id] = true;
    return true;
  });
  return leads_to_store[0];
}

}  // namespace bpftrim
