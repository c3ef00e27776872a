#pragma once

#include "bpf/flow.h"

namespace bpftrim {

/// A block, or a loop with `block` as its head.
struct ScheduleItem {
  BlockId block = 0;
  bool is_loop = false;
  /// The loop's other blocks.
  std::vector<ScheduleItem> body;
};

/// The reachable blocks in an order in which every edge leads forward, or to the head of a loop that it lies in. Paths
/// that are run in this order meet before any of them goes on.
std::vector<ScheduleItem> schedule_of(const FlowGraph& graph);

}  // namespace bpftrim
