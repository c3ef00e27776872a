#include "bpf/flow.h"

#include <algorithm>
#include <utility>

#include "bpf/helpers.h"

namespace bpftrim {

std::vector<BlockId> Block::successors() const {
  std::vector<BlockId> all;
  if (next) all.push_back(*next);
  if (taken) all.push_back(*taken);
  return all;
}

FlowGraph::FlowGraph(CodeView code) : labels_(code), block_at_(code.size()) {
  std::uint32_t count = 0;
  for (Position at = 0; at < code.size(); ++at) {
    count += at == 0 || code[at].op == Op::Label || code[at - 1].has_target() || code[at - 1].op == Op::Exit ? 1 : 0;
    block_at_[at] = count - 1;
  }
  blocks_.resize(count);
  for (Position at = 0; at < code.size(); ++at) blocks_[block_at_[at]].end = at + 1;
  link_blocks(code);
  std::vector<bool> seen(blocks_.size());
  order_.reserve(blocks_.size());
  append_postorder(0, seen, order_);
  std::ranges::reverse(order_);
  for (std::size_t rank = 0; rank < order_.size(); ++rank) blocks_[order_[rank]].rank = rank;
  find_stages();
}

void FlowGraph::link_blocks(CodeView code) {
  // First the number of edges into each block, and then where in the list its next one goes.
  std::vector<std::size_t> edges(blocks_.size());
  for (BlockId id = 0; id < blocks_.size(); ++id) {
    Block& block = blocks_[id];
    block.begin = id == 0 ? 0 : blocks_[id - 1].end;
    block.body = block.begin + (code[block.begin].op == Op::Label ? 1 : 0);
    const Insn& last = code[block.end - 1];
    if (last.falls_through()) ++edges.at(block.next.emplace(id + 1));
    if (last.has_target()) ++edges[block.taken.emplace(block_named(last.label))];
  }
  predecessors_.resize(2 * blocks_.size());
  for (std::size_t id = 0, first = 0; id < blocks_.size(); ++id) {
    blocks_[id].predecessors = std::span(predecessors_).subspan(first, edges[id]);
    first += std::exchange(edges[id], first);
  }
  for (BlockId id = 0; id < blocks_.size(); ++id) {
    if (blocks_[id].next) predecessors_[edges[*blocks_[id].next]++] = id;
    if (blocks_[id].taken) predecessors_[edges[*blocks_[id].taken]++] = id;
  }
}

/// Kosaraju's algorithm: a block's component is all that leads to it and is in no earlier one.
void FlowGraph::find_stages() {
  stages_.reserve(order_.size());
  turns_.reserve(order_.size());
  for (const BlockId head : order_) {
    if (blocks_[head].turn) continue;
    FlowStage stage{turns_.size()};
    blocks_[head].turn = stage.first;
    turns_.push_back(head);
    for (stage.end = stage.first; stage.end < turns_.size(); ++stage.end) {
      for (const BlockId from : blocks_[turns_[stage.end]].predecessors) {
        if (!blocks_[from].rank || (blocks_[from].turn && blocks_[from].turn < stage.first)) continue;
        stage.is_loop = true;
        if (!std::exchange(blocks_[from].turn, stage.first)) turns_.push_back(from);
      }
    }
    std::ranges::sort(std::span(turns_).subspan(stage.first), {}, [&](BlockId id) { return *blocks_[id].rank; });
    for (std::size_t turn = stage.first; turn < stage.end; ++turn) blocks_[turns_[turn]].turn = turn;
    stages_.push_back(stage);
  }
}

void FlowGraph::append_postorder(BlockId root, std::vector<bool>& seen, std::vector<BlockId>& order) const {
  if (seen[root]) return;
  std::vector<BlockId> path{root};
  seen[root] = true;
  while (!path.empty()) {
    const Block& block = blocks_[path.back()];
    const auto unseen = block.taken && !seen[*block.taken] ? block.taken : block.next;
    if (unseen && !seen[*unseen]) {
      seen[*unseen] = true;
      path.push_back(*unseen);
    } else {
      order.push_back(path.back());
      path.pop_back();
    }
  }
}

RegSet live_registers(CodeView code, Position before, const Environment& environment) {
  const FlowGraph graph(code);
  std::vector<RegSet> live(code.size());
  graph.flow_backward(graph.order(), [&](BlockId id) {
    const RegSet known = live[graph[id].begin];
    RegSet read = 0;
    for (const BlockId successor : graph[id].successors()) read |= live[graph[successor].begin];
    for (Position at = graph[id].end; at-- > graph[id].begin;) {
      const Insn& insn = code[at];
      read = (read & ~writes(insn)) | reads(insn);
      if (insn.op == Op::Call) read |= arguments_of(insn, environment);
      if (insn.op == Op::Exit && environment.returns_pair) read |= reg_bit(2);
      live[at] = read;
    }
    return read != known;
  });
  return live.at(before);
}

}  // namespace bpftrim
