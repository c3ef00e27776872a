// A sweep goes from the end of a function to its start, and a step changes the values only after it. So the analysis
// solves the stages of the graph in order, stops at the one that it is asked about, and has little to redo: a block
// keeps its states if it has its old lines and types, and the very same states flow into it. A loop keeps the
// invariants at its heads for as long as they hold, although a fresh start might find better ones.

#include "analysis/values/value_analysis.h"

#include <algorithm>

#include "support/hash.h"

namespace bpftrim {
namespace {

State entry_state(const Environment& environment, const Knowledge& knowledge) {
  State entry = State::at_entry(environment);
  for (std::size_t i = 0; knowledge.copies && i < entry.callers_copies.size(); ++i)
    entry.regs[i + 1].link = entry.callers_copies[i].link = {static_cast<std::uint32_t>(i + 1)};
  return entry;
}

}  // namespace

ValueAnalysis::ValueAnalysis(const TypedCode& code, const Knowledge& knowledge) : code_(code), knowledge_(knowledge) {}

ValueAnalysis::ValueAnalysis(const TypedCode& code, const ValueAnalysis& earlier)
    : code_(code), knowledge_(earlier.knowledge_) {
  const std::scoped_lock lock(earlier.mutex_);
  if (!earlier.transfers_.empty()) transfers_ = carried_over(code.segments(), earlier.transfers_);
}

/// Calls `visit(from, state)` for each edge from a block that has a state, which may be out of date within a loop.
template <class Visit>
void ValueAnalysis::for_each_edge(BlockId to, Visit visit) const {
  const FlowGraph& graph = code_.graph();
  std::optional<BlockId> last;
  for (const BlockId from : graph[to].predecessors) {
    const Transfer* transfer = transfers_[code_.segments().last_of(graph[from])].get();
    const bool is_taken = graph[from].next != to || std::exchange(last, from) == from;
    if (graph[from].turn && transfer != nullptr) visit(from, is_taken ? transfer->taken : transfer->next);
  }
}

bool ValueAnalysis::is_solved(BlockId id) const {
  const Block& block = code_.graph()[id];
  const SegmentId first = code_.segments().first_of(block);
  for (SegmentId each = first; each <= code_.segments().last_of(block); ++each) {
    const Transfer* transfer = transfers_[each].get();
    if (transfer == nullptr || transfer->types != code_.types_of(each)) return false;
    if (each > first && transfer->head != transfers_[each - 1]->next) return false;
  }
  // The entry has a null state first.
  const std::vector<SharedState>& entering = transfers_[first]->entering;
  std::size_t count = id == 0 ? 1 : 0;
  bool is_same = !entering.empty() && (entering.front() == nullptr) == (id == 0);
  for_each_edge(id, [&](BlockId, const SharedState& state) {
    is_same &= count < entering.size() && entering[count] == state;
    ++count;
  });
  return is_same && count == entering.size();
}

void ValueAnalysis::note_entering(BlockId id) const {
  std::vector<SharedState> entering(id == 0 ? 1 : 0);
  for_each_edge(id, [&](BlockId, const SharedState& state) { entering.push_back(state); });
  std::shared_ptr<const Transfer>& transfer = transfers_[code_.segments().first_of(code_.graph()[id])];
  transfer =
      std::make_shared<Transfer>(transfer->types, transfer->head, transfer->next, transfer->taken, std::move(entering));
}

/// The head of a block once `state` has arrived too. It is `head` itself if that covers the state.
ValueAnalysis::SharedState ValueAnalysis::arriving(BlockId id, const SharedState& head, const SharedState& state,
                                                   bool widens) const {
  const Block& block = code_.graph()[id];
  if (block.predecessors.size() == 1 && id != 0) return state;
  const std::uint64_t salt = mix(3, code_.segments()[code_.segments().first_of(block)].name);
  State joined = (head ? *head : *state).join(*state, salt, widens);
  return head && *head == joined ? head : std::make_shared<State>(std::move(joined));
}

void ValueAnalysis::solve(const FlowStage& stage) const {
  const std::span<const BlockId> blocks = code_.graph().blocks_of(stage);
  if (std::ranges::all_of(blocks, [&](BlockId id) { return is_solved(id); })) return;
  if (!stage.is_loop) {
    solve_block(blocks.front());
  } else if (!keeps_invariants(stage)) {
    solve_loop(stage);
    for (const BlockId id : blocks) note_entering(id);
  }
}

/// For a block into which no loop leads back.
void ValueAnalysis::solve_block(BlockId id) const {
  SharedState head = id == 0 ? std::make_shared<State>(entry_state(code_.environment(), knowledge_)) : nullptr;
  for_each_edge(id, [&](BlockId, const SharedState& state) { head = head ? arriving(id, head, state, false) : state; });
  run_block(id, std::move(head));
  note_entering(id);
}

/// Goes once round a loop from the states that its heads had before, and says whether those still cover all that
/// arrives.
bool ValueAnalysis::keeps_invariants(const FlowStage& stage) const {
  const FlowGraph& graph = code_.graph();
  std::vector<BlockId> heads;
  for (const BlockId id : graph.blocks_of(stage)) {
    const auto leads_back = [&](BlockId from) { return graph[from].turn >= graph[id].turn; };
    if (std::ranges::none_of(graph[id].predecessors, leads_back)) {
      if (!is_solved(id)) solve_block(id);
      continue;
    }
    const std::shared_ptr<const Transfer> old = transfers_[code_.segments().first_of(graph[id])];
    if (!old || id == 0) return false;
    run_block(id, old->head);
    heads.push_back(id);
  }
  return std::ranges::all_of(heads, [&](BlockId id) {
    if (is_solved(id)) return true;
    const SharedState head = transfers_[code_.segments().first_of(graph[id])]->head;
    bool covers = true;
    for_each_edge(
        id, [&](BlockId, const SharedState& state) { covers = covers && arriving(id, head, state, true) == head; });
    if (covers) note_entering(id);
    return covers;
  });
}

void ValueAnalysis::solve_loop(const FlowStage& stage) const {
  const FlowGraph& graph = code_.graph();
  std::vector<SharedState> heads;
  for (const BlockId id : graph.blocks_of(stage)) {
    SharedState& head = heads.emplace_back();
    if (id == 0) head = std::make_shared<State>(entry_state(code_.environment(), knowledge_));
    for_each_edge(id, [&](BlockId from, const SharedState& state) {
      if (graph[from].turn < stage.first) head = arriving(id, head, state, false);
    });
  }
  graph.flow_through(stage, [&](BlockId id, auto again) {
    const Block& block = graph[id];
    run_block(id, heads[*block.turn - stage.first]);
    const Transfer& last = *transfers_[code_.segments().last_of(block)];
    const auto pass = [&](std::optional<BlockId> to, const SharedState& state) {
      if (!to || graph[*to].turn >= stage.end) return;
      SharedState& head = heads[*graph[*to].turn - stage.first];
      const SharedState before = std::exchange(head, arriving(*to, head, state, graph.is_back_edge(id, *to)));
      if (head != before) again(*to);
    };
    pass(block.taken, last.taken);
    pass(block.next, last.next);
  });
}

void ValueAnalysis::run_block(BlockId id, SharedState head) const {
  const Segments& segments = code_.segments();
  const Block& block = code_.graph()[id];
  for (SegmentId each = segments.first_of(block); each <= segments.last_of(block); ++each) {
    std::shared_ptr<const Transfer>& transfer = transfers_[each];
    const bool fits = transfer && transfer->types == code_.types_of(each);
    if (fits && transfer->head != head && *transfer->head == *head) {
      transfer = std::make_shared<Transfer>(transfer->types, head, transfer->next, transfer->taken);
    } else if (!fits || transfer->head != head) {
      Evaluator evaluator = evaluator_at(each, *head);
      for (Position at = segments[each].begin; at < segments[each].end; ++at)
        evaluator.run(code_[at], code_.footprint(at));
      // An edge that is never taken still carries a state, so that no fact rests on an edge being dead.
      const Insn& last = code_[segments[each].end - 1];
      const auto follow = [&](Evaluator edge, bool is_taken) -> SharedState {
        edge.follow(last, is_taken);
        const SharedState old = !transfer ? nullptr : is_taken ? transfer->taken : transfer->next;
        return old && *old == edge.state() ? old : std::make_shared<State>(std::move(edge).release_state());
      };
      SharedState taken = last.has_target() ? follow(evaluator, true) : nullptr;
      SharedState next = last.falls_through() ? follow(std::move(evaluator), false) : nullptr;
      transfer = std::make_shared<Transfer>(code_.types_of(each), head, std::move(next), std::move(taken));
    }
    head = transfer->next;
  }
}

Evaluator ValueAnalysis::evaluator_at(SegmentId id, const State& head) const {
  return {head, code_.types_of(id)->head, code_.environment(), knowledge_, mix(4, code_.segments()[id].name)};
}

const State& ValueAnalysis::head_of(SegmentId id) const {
  const std::size_t turn = code_.graph()[code_.segments()[id].block].turn.value();
  if (turn >= solved_blocks_) {
    const std::scoped_lock lock(mutex_);
    if (transfers_.empty()) transfers_.resize(code_.segments().size());
    while (turn >= solved_blocks_) {
      const FlowStage& stage = code_.graph().stages()[solved_stages_];
      solve(stage);
      ++solved_stages_;
      solved_blocks_.store(stage.end, std::memory_order_release);
    }
  }
  return *transfers_[id]->head;
}

Evaluator ValueAnalysis::at(Position position) const {
  const SegmentId id = code_.segments().at(position);
  Evaluator evaluator = evaluator_at(id, head_of(id));
  for (Position before = code_.segments()[id].begin; before < position; ++before)
    evaluator.run(code_[before], code_.footprint(before));
  return evaluator;
}

}  // namespace bpftrim
