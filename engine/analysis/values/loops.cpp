#include "analysis/values/loops.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace bpftrim {

std::vector<Position> loops_closed_without_jump(const FlowGraph& graph) {
  if (!graph.has_loop()) return {};
  enum class Visit : std::uint8_t { Ahead, Open, Done };
  std::vector<Visit> visits(graph.blocks().size());
  std::vector<Position> heads;
  visits[0] = Visit::Open;
  for (std::vector<BlockId> path{0}; !path.empty();) {
    const Block& block = graph[path.back()];
    // Unlike `FlowGraph`, the kernel looks at the next line first.
    const auto ahead = block.next && visits[*block.next] == Visit::Ahead ? block.next : block.taken;
    if (ahead && visits[*ahead] == Visit::Ahead) {
      visits[*ahead] = Visit::Open;
      path.push_back(*ahead);
      continue;
    }
    if (!block.taken && block.next && visits[*block.next] == Visit::Open) heads.push_back(block.end);
    visits[path.back()] = Visit::Done;
    path.pop_back();
  }
  std::ranges::sort(heads);
  return heads;
}

void close_loops_with_jumps(Code& code) {
  const std::vector<Position> heads = loops_closed_without_jump(FlowGraph(code));
  for (const Position head : std::views::reverse(heads)) code.insert(code.begin() + head, make_jump(code[head].label));
}

bool lies_in_irreducible_loop(const FlowGraph& graph, BlockId id) {
  const auto stage = std::ranges::upper_bound(graph.stages(), graph[id].turn.value(), {}, &FlowStage::end);
  if (!stage->is_loop) return false;
  std::set<BlockId> ahead;
  graph.flow_forward(id, [&](BlockId block, const auto& again) {
    for (const BlockId successor : graph[block].successors()) {
      if (ahead.insert(successor).second) again(successor);
    }
  });
  std::set<BlockId> loop;
  graph.flow_backward({id}, [&](BlockId block) { return ahead.contains(block) && loop.insert(block).second; });
  const auto is_outside = [&](BlockId block) { return graph[block].rank && !loop.contains(block); };
  const auto is_entry = [&](BlockId block) { return std::ranges::any_of(graph[block].predecessors, is_outside); };
  return std::ranges::count_if(loop, is_entry) > 1;
}

}  // namespace bpftrim
