#include "analysis/values/values.h"

#include "support/hash.h"

namespace bpftrim {

ValueAnalysis::ValueAnalysis(const TypedCode& code, const Knowledge& knowledge)
    : code_(code), knowledge_(knowledge), heads_(code.graph().blocks().size()) {
  const FlowGraph& graph = code.graph();
  State& entry = heads_[0].emplace(State::at_entry(code.environment()));
  for (std::size_t i = 0; knowledge.copies && i < entry.callers_copies.size(); ++i)
    entry.regs[i + 1].link = entry.callers_copies[i].link = {static_cast<std::uint32_t>(i + 1)};
  graph.flow_forward(0, [&](BlockId id, auto again) {
    const Block& block = graph[id];
    const auto arrive = [&](BlockId to, const State& state) {
      std::optional<State>& head = heads_[to];
      if (graph[to].predecessors.size() == 1 && to != 0) {
        head = state;
      } else {
        State joined = (head ? *head : state).join(state, mix(3, to), graph.is_back_edge(id, to));
        if (head == joined) return;
        head = std::move(joined);
      }
      again(to);
    };
    const Insn& last = code[block.end - 1];
    Evaluator evaluator = at(block.end - 1);
    evaluator.run(last, code.footprint(block.end - 1));
    // An edge that is never taken still carries a state, so that no fact rests on an edge being dead.
    if (block.taken) {
      Evaluator jumping = evaluator;
      jumping.follow(last, true);
      arrive(*block.taken, jumping.state());
    }
    if (block.next) {
      evaluator.follow(last, false);
      arrive(*block.next, evaluator.state());
    }
  });
}

Evaluator ValueAnalysis::at(Position position) const {
  const BlockId id = code_.graph().block_at(position);
  const Position first = code_.graph()[id].begin;
  Evaluator evaluator(heads_[id].value(), code_.types_at(first), code_.environment(), knowledge_, mix(4, id));
  for (Position before = first; before < position; ++before) evaluator.run(code_[before], code_.footprint(before));
  return evaluator;
}

}  // namespace bpftrim
