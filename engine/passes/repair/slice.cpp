#include "passes/repair/slice.h"

#include <algorithm>
#include <deque>

namespace bpftrim {

bool trace_back(Places& places, const Insn& insn, const Footprint& footprint) {
  if (!take_outputs(places, insn, footprint)) return false;
  add_inputs(places, insn, footprint);
  places.erase({kFramePointer});
  return true;
}

bool is_loop_head(const FlowGraph& graph, BlockId id) {
  return std::ranges::any_of(graph[id].predecessors, [&](BlockId from) { return graph.is_back_edge(from, id); });
}

bool adds_to_pointer(const View& view, Position at) {
  return view.typed().footprint(at).moves_pointer && view[at].src != kNoReg;
}

void Slice::add(Position at, RegSet registers) {
  std::deque<std::pair<Position, Places>> pending{{at, {}}};
  add_registers(pending.front().second, registers);
  for (; !pending.empty(); pending.pop_front()) {
    const Position next = pending.front().first;
    Places& fresh = pending.front().second;
    std::erase_if(fresh, [&](Place place) { return !needs_[next].insert(place).second; });
    if (fresh.empty()) continue;
    for (const Position line : lines_before(view_, next)) {
      Places places = fresh;
      if (trace_back(places, view_[line], view_.typed().footprint(line)) && std::ranges::count(lines_, line) == 0)
        lines_.push_back(line);
      pending.emplace_back(line, std::move(places));
    }
  }
}

std::vector<Holding> Slice::loop_entries() const {
  const FlowGraph& graph = view_.graph();
  std::vector<Holding> entries;
  for (const auto& [at, places] : needs_) {
    const BlockId head = graph.block_at(at);
    if (graph[head].body != at || !is_loop_head(graph, head)) continue;
    for (const Edge edge : edges_into(view_, graph[head])) {
      for (const Place place : places) {
        if (place.is_register() && !graph.is_back_edge(graph.block_at(edge.last), head))
          entries.push_back({Spot::on(view_, edge), place.reg});
      }
    }
  }
  return entries;
}

}  // namespace bpftrim
