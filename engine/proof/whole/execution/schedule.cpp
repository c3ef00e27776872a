#include "proof/whole/execution/schedule.h"

#include <algorithm>
#include <set>

namespace bpftrim {
namespace {

/// The blocks in postorder, over the edges between them.
std::vector<BlockId> postorder(const FlowGraph& graph, const std::vector<BlockId>& blocks) {
  std::set<BlockId> unseen(blocks.begin(), blocks.end());
  std::vector<BlockId> order;
  for (const BlockId root : blocks) {
    for (std::vector<BlockId> path(unseen.erase(root), root); !path.empty();) {
      const std::vector<BlockId> successors = graph[path.back()].successors();
      const auto next =
          std::find_if(successors.rbegin(), successors.rend(), [&](BlockId id) { return unseen.erase(id) != 0; });
      if (next != successors.rend()) {
        path.push_back(*next);
      } else {
        order.push_back(path.back());
        path.pop_back();
      }
    }
  }
  return order;
}

/// The strongly connected components, by Kosaraju's method, each taken apart again without its head.
std::vector<ScheduleItem> stages_of(const FlowGraph& graph, const std::vector<BlockId>& blocks) {
  std::vector<BlockId> order = postorder(graph, blocks);
  std::ranges::reverse(order);
  std::set<BlockId> open(blocks.begin(), blocks.end());
  std::vector<ScheduleItem> stages;
  for (const BlockId head : order) {
    if (open.erase(head) == 0) continue;
    std::vector<BlockId> members{head};
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (const BlockId predecessor : graph[members[next]].predecessors) {
        if (open.erase(predecessor) != 0) members.push_back(predecessor);
      }
    }
    const bool is_loop = members.size() > 1 || std::ranges::count(graph[head].predecessors, head) != 0;
    members.erase(members.begin());
    std::ranges::sort(members, {}, [&](BlockId id) { return graph[id].rank; });
    stages.push_back({head, is_loop, stages_of(graph, members)});
  }
  return stages;
}

}  // namespace

std::vector<ScheduleItem> schedule_of(const FlowGraph& graph) { return stages_of(graph, graph.order()); }

}  // namespace bpftrim
