#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "bpf/insn.h"

namespace bpftrim {

/// An index into `Code`, where labels count and slots do not. As a point, it lies just before that instruction.
using Position = std::size_t;
using BlockId = std::size_t;

struct Block {
  Position begin = 0;
  /// After the label, if the block has one.
  Position body = 0;
  Position end = 0;
  std::optional<BlockId> next;
  std::optional<BlockId> taken;
  /// One for each edge.
  std::vector<BlockId> predecessors;
  /// The place in `FlowGraph::order`, if the block can be reached.
  std::optional<std::size_t> rank;

  [[nodiscard]] std::vector<BlockId> successors() const;
};

/// The blocks of well-formed code, in layout order.
class FlowGraph {
 public:
  explicit FlowGraph(CodeView code);

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] const Block& operator[](BlockId id) const { return blocks_[id]; }
  [[nodiscard]] BlockId block_at(Position position) const { return block_at_.at(position); }
  [[nodiscard]] BlockId block_named(Label label) const { return named_.at(label); }
  /// The reachable blocks in reverse postorder: apart from loops, each comes after all that lead to it.
  [[nodiscard]] const std::vector<BlockId>& order() const { return order_; }
  [[nodiscard]] bool is_back_edge(BlockId from, BlockId to) const { return blocks_[to].rank <= blocks_[from].rank; }

  /// Calls `visit(block, again)` on `first`, and on every block that is passed to `again`, until none is left.
  template <class Visit>
  void flow_forward(BlockId first, Visit visit) const {
    std::set<std::size_t> pending{*blocks_[first].rank};
    while (!pending.empty()) {
      const BlockId id = order_[pending.extract(pending.begin()).value()];
      visit(id, [&](BlockId other) { pending.insert(*blocks_[other].rank); });
    }
  }

  /// Calls `visit(block)` on each of `start`, and on the predecessors of every block for which it returns true.
  template <class Visit>
  void flow_backward(const std::vector<BlockId>& start, Visit visit) const {
    std::set<std::size_t, std::greater<>> pending;
    const auto add = [&](const std::vector<BlockId>& ids) {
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
  void rank_blocks();

  std::vector<Block> blocks_;
  std::vector<BlockId> block_at_;
  std::unordered_map<Label, BlockId> named_;
  std::vector<BlockId> order_;
};

}  // namespace bpftrim
