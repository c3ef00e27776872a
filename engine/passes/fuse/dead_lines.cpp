#include "passes/fuse/dead_lines.h"

#include <algorithm>

namespace bpftrim {
namespace {

/// Returns whether any line was not kept.
bool keep_lines(Shortened& shortened, const std::vector<bool>& kept) {
  std::size_t count = 0;
  for (std::size_t line = 0; line < kept.size(); ++line) {
    shortened.code[count] = shortened.code[line];
    shortened.lines[count] = shortened.lines[line];
    count += kept[line] ? 1 : 0;
  }
  shortened.code.resize(count);
  shortened.lines.resize(count);
  return count < kept.size();
}

/// Only results in registers count as dead: a fast call's spills are a shape that the kernel looks for.
bool remove_dead_results(Shortened& shortened, const TypedCode& old, const InputModel& model) {
  const TypedCode code(shortened.code, old.shared_environment());
  const Liveness liveness(code);
  std::vector<bool> kept(shortened.code.size(), true);
  for (const BlockId id : code.graph().order()) {
    const Block& block = code.graph()[id];
    Live live = liveness.after(block.end - 1);
    for (Position at = block.end; at-- > block.body;) {
      const std::optional<Position> line = shortened.lines[at];
      const bool may_go = !line || (model.is_private(*line) && old.footprint(*line).space != Space::Stack);
      kept[at] = !may_go || writes(code[at]) == 0 || writes_live(code[at], code.footprint(at), live);
      // The checker goes by what the old instruction may read.
      if (kept[at])
        live.step_back(code[at], line && code[at] == old[*line] ? old.footprint(*line) : code.footprint(at));
    }
  }
  return keep_lines(shortened, kept);
}

}  // namespace

bool is_loop_head(const FlowGraph& graph, BlockId id) {
  return std::ranges::any_of(graph[id].predecessors, [&](BlockId from) { return graph.is_back_edge(from, id); });
}

bool is_live(const Live& live, Place place) {
  return place.is_register() ? live.has(place.reg) : (live.stack & place.bytes()).any();
}

bool writes_live(const Insn& insn, const Footprint& footprint, const Live& after) {
  return is_live(after, insn.op == Op::Store ? footprint.place() : Place{insn.dst});
}

void remove_dead_lines(Shortened& shortened, const TypedCode& old, const InputModel& model) {
  while (remove_dead_results(shortened, old, model)) {
  }
  const Code& code = shortened.code;
  // Old verifiers refuse a loop that is closed by falling through.
  std::vector<bool> kept(code.size(), true);
  for (Position at = 0; at + 1 < code.size(); ++at) {
    if (shortened.lines[at] || code[at].op != Op::Jump || code[at + 1] != make_label(code[at].label)) continue;
    kept[at] = is_loop_head(old.graph(), old.graph().block_at(shortened.lines[at + 1].value_or(0)));
  }
  keep_lines(shortened, kept);
}

}  // namespace bpftrim
