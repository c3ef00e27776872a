#include "analysis/loops.h"

namespace bpftrim {

int loops_closed_without_jump(const TypedCode& code) {
  enum class Visit : std::uint8_t { Ahead, Open, Done };
  const FlowGraph& graph = code.graph();
  std::vector<Visit> visits(graph.blocks().size());
  int count = 0;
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
    if (!block.taken && block.next && visits[*block.next] == Visit::Open) ++count;
    visits[path.back()] = Visit::Done;
    path.pop_back();
  }
  return count;
}

}  // namespace bpftrim
