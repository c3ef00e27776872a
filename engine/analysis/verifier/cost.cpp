#include "analysis/verifier/cost.h"

#include <algorithm>

namespace bpftrim {
namespace {

/// Whether a load overlaps a store shortly before it and does not lie within it. It then waits for the store to retire.
bool stalls(const TypedCode& code, Position first, Position at) {
  constexpr Position kReach = 32;
  const Insn& load = code[at];
  const bool on_stack = code.footprint(at).space == Space::Stack;
  const int begin = on_stack ? code.footprint(at).place().begin : load.off;
  for (Position before = at; before-- > std::max(first, at - std::min(at, kReach));) {
    const Insn& store = code[before];
    if (store.op == Op::Call || (!on_stack && (writes(store) & reg_bit(load.src)) != 0)) return false;
    if (store.op != Op::Store || (on_stack ? code.footprint(before).space != Space::Stack : store.dst != load.src))
      continue;
    const int stored = on_stack ? code.footprint(before).place().begin : store.off;
    if (stored < begin + load.size && begin < stored + store.size)
      return begin < stored || begin + load.size > stored + store.size;
  }
  return false;
}

std::vector<double> frequencies(const FlowGraph& graph) {
  constexpr int kMaxRounds = 64;
  std::vector<double> runs(graph.blocks().size());
  for (int round = 0; round < kMaxRounds; ++round) {
    bool has_loop = false;
    for (const BlockId id : graph.order()) {
      double sum = id == 0 ? 1 : 0;
      for (const BlockId from : graph[id].predecessors) {
        sum += runs[from] / (graph[from].next && graph[from].taken ? 2 : 1);
        has_loop |= graph.is_back_edge(from, id);
      }
      runs[id] = sum;
    }
    if (!has_loop) break;
  }
  return runs;
}

}  // namespace

Cost cost_of(const TypedCode& code, const CostProfile& profile) {
  const FlowGraph& graph = code.graph();
  Cost cost{.runs = frequencies(graph)};
  for (const BlockId id : graph.order()) {
    std::int64_t time = 0;
    for (Position at = graph[id].body; at < graph[id].end; ++at) {
      time += profile.of(code[at]);
      if (code[at].op == Op::Load && stalls(code, graph[id].body, at)) time += profile.of(CostClass::ForwardingStall);
    }
    cost.total += time;
    cost.expected += cost.runs[id] * static_cast<double>(time);
  }
  return cost;
}

}  // namespace bpftrim
