#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "bpf/environment.h"
#include "bpf/labels.h"

namespace bpftrim {

using BlockId = std::size_t;

/// A basic block.
struct Block {
  Position begin = 0;
  /// After the label, if the block has one.
  Position body = 0;
  Position end = 0;
  std::optional<BlockId> next;
  std::optional<BlockId> taken;
  /// One for each edge.
  std::span<const BlockId> predecessors;
  /// The place in `FlowGraph::order`, if the block can be reached.
  std::optional<std::size_t> rank;
  /// The same in the order of the stages.
  std::optional<std::size_t> turn;

  [[nodiscard]] std::vector<BlockId> successors() const;
};

/// A strongly connected component: the blocks whose turns lie from `first` up to `end`, in the order of their ranks. No
/// edge leads back to an earlier stage, so an analysis can finish one stage before it starts the next.
struct FlowStage {
  std::size_t first = 0;
  std::size_t end = 0;
  bool is_loop = false;
};

/// The control-flow graph of well-formed code, with its basic blocks in layout order.
class FlowGraph {
 public:
  explicit FlowGraph(CodeView code);
  /// The blocks point into the graph's own list of edges.
  FlowGraph(const FlowGraph&) = delete;
  FlowGraph(FlowGraph&&) = default;
  FlowGraph& operator=(const FlowGraph&) = delete;
  FlowGraph& operator=(FlowGraph&&) = default;
  ~FlowGraph() = default;

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] const Block& operator[](BlockId id) const { return blocks_[id]; }
  [[nodiscard]] BlockId block_at(Position position) const { return block_at_.at(position); }
  [[nodiscard]] BlockId block_named(Label label) const { return block_at_[labels_.find(label).value()]; }
  [[nodiscard]] const LabelTable& labels() const { return labels_; }
  /// The reachable blocks in reverse postorder: apart from loops, each comes after all that lead to it.
  [[nodiscard]] const std::vector<BlockId>& order() const { return order_; }
  [[nodiscard]] bool is_back_edge(BlockId from, BlockId to) const { return blocks_[to].rank <= blocks_[from].rank; }
  [[nodiscard]] const std::vector<FlowStage>& stages() const { return stages_; }
  [[nodiscard]] std::span<const BlockId> blocks_of(const FlowStage& stage) const {
    return std::span(turns_).subspan(stage.first, stage.end - stage.first);
  }
  [[nodiscard]] bool has_loop() const { return std::ranges::any_of(stages_, &FlowStage::is_loop); }

  /// Searches depth first from `root` through the blocks that are not `seen`, and adds them to `order` as it leaves
  /// them.
  void append_postorder(BlockId root, std::vector<bool>& seen, std::vector<BlockId>& order) const;

  /// Calls `visit(block, again)` on `first`, and on every block that is passed to `again`, until none is left.
  template <class Visit>
  void flow_forward(BlockId first, Visit visit) const {
    std::set<std::size_t> pending{*blocks_[first].rank};
    while (!pending.empty()) {
      const BlockId id = order_[pending.extract(pending.begin()).value()];
      visit(id, [&](BlockId other) { pending.insert(*blocks_[other].rank); });
    }
  }

  /// The same for every block of a stage, in order. Only blocks of the stage may be passed to `again`.
  template <class Visit>
  void flow_through(const FlowStage& stage, Visit visit) const {
    std::vector<bool> is_pending(stage.end - stage.first, true);
    for (std::size_t next = 0; next < is_pending.size();) {
      const std::size_t index = next++;
      if (!is_pending[index]) continue;
      is_pending[index] = false;
      visit(turns_[stage.first + index], [&](BlockId other) {
        const std::size_t its_index = *blocks_[other].turn - stage.first;
        is_pending[its_index] = true;
        next = std::min(next, its_index);
      });
    }
  }

  /// Calls `visit(block)` on each of `start`, and on the predecessors of every block for which it returns true.
  template <class Visit>
  void flow_backward(const std::vector<BlockId>& start, Visit visit) const {
    std::set<std::size_t, std::greater<>> pending;
    const auto add = [&](std::span<const BlockId> ids) {
      for (const BlockId id : ids) {
        if (blocks_[id].rank) pending.insert(*blocks_[id].rank);
      }
    };
    add(start);
    while (!pending.empty()) {
      const BlockId id = order_[pending.extract(pending.begin()).value()];
      if (visit(id)) add(blocks_[id].predecessors);
    }
  }

 private:
  void link_blocks(CodeView code);
  void find_stages();

  LabelTable labels_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> block_at_;
  std::vector<BlockId> predecessors_;
  std::vector<BlockId> order_;
  std::vector<BlockId> turns_;
  std::vector<FlowStage> stages_;
};

/// The registers that are live before a reachable position: some path from there reads them before it writes them.
RegSet live_registers(CodeView code, Position before, const Environment& environment);

/// Those of r1 to r5 that a function may read before it writes them.
inline RegSet arguments_read_by(CodeView code, const Environment& environment) {
  return live_registers(code, 0, environment) & kArgumentRegs;
}

/// A function of an object and all that it calls, breadth first.
template <class Function>
std::vector<std::size_t> reachable_functions(const std::vector<Function>& functions, std::size_t entry) {
  std::vector<std::size_t> reached{entry};
  std::set<std::size_t> seen{entry};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const std::size_t callee : functions[reached[next]].callees) {
      if (seen.insert(callee).second) reached.push_back(callee);
    }
  }
  return reached;
}

}  // namespace bpftrim
