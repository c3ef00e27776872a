#include "bpf/flow.h"

#include <algorithm>

#include "bpf/helpers.h"

namespace bpftrim {

std::vector<BlockId> Block::successors() const {
  std::vector<BlockId> all;
  if (next) all.push_back(*next);
  if (taken) all.push_back(*taken);
  return all;
}

FlowGraph::FlowGraph(CodeView code) : block_at_(code.size()) {
  for (Position at = 0; at < code.size(); ++at) {
    const bool is_label = code[at].op == Op::Label;
    if (at == 0 || is_label || code[at - 1].has_target() || code[at - 1].op == Op::Exit) {
      blocks_.push_back({.begin = at, .body = is_label ? at + 1 : at});
    }
    if (is_label) named_[code[at].label] = blocks_.size() - 1;
    blocks_.back().end = at + 1;
    block_at_[at] = blocks_.size() - 1;
  }
  for (BlockId id = 0; id < blocks_.size(); ++id) {
    Block& block = blocks_[id];
    const Insn& last = code[block.end - 1];
    if (last.falls_through()) block.next = id + 1;
    if (last.has_target()) block.taken = named_.at(last.label);
    for (const auto& successor : {block.next, block.taken}) {
      if (successor) blocks_.at(*successor).predecessors.push_back(id);
    }
  }
  std::vector<bool> seen(blocks_.size());
  append_postorder(0, seen, order_);
  std::ranges::reverse(order_);
  for (std::size_t rank = 0; rank < order_.size(); ++rank) blocks_[order_[rank]].rank = rank;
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
