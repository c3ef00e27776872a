#include <algorithm>

#include "analysis/values/liveness.h"
#include "passes/specialize/object_plan.h"
#include "proof/specialize/control_block.h"

// Polyvariant partial evaluation: constant propagation that copies a block for each abstract state worth keeping apart.
// Of an abstract state, a part is its identity: paths that differ there get copies of their own, and the rest is what
// all paths into a copy agree on. What is dead is forgotten, so the copies join again as soon as nothing that set them
// apart is needed.

namespace bpftrim {
namespace {

/// For each position: whether one of the lookups can be reached from it before any other call.
std::vector<bool> leads_to(const TypedCode& code, const std::set<Position>& lookups, const FunctionPlan& plan) {
  const FlowGraph& graph = code.graph();
  std::vector<bool> leads(code.code().size());
  graph.flow_backward(graph.order(), [&](BlockId id) {
    bool is_needed = false;
    for (const BlockId successor : graph[id].successors()) is_needed |= leads[graph[successor].begin];
    const bool was_needed = leads[graph[id].begin];
    for (Position at = graph[id].end; at-- > graph[id].begin;) {
      const auto lookup = plan.lookups.find(at);
      const bool may_be_skipped = lookup != plan.lookups.end() && lookup->second.model->is_frozen;
      if (code[at].op == Op::Call && !may_be_skipped) is_needed = lookups.contains(at);
      leads[at] = is_needed;
    }
    return is_needed != was_needed;
  });
  return leads;
}

/// Whether a load may still see what these bytes of `cb` hold, for each position.
std::vector<bool> control_block_liveness(const TypedCode& code, Place place) {
  const FlowGraph& graph = code.graph();
  std::vector<bool> live(code.code().size());
  graph.flow_backward(graph.order(), [&](BlockId id) {
    bool is_live = false;
    for (const BlockId successor : graph[id].successors()) is_live |= live[graph[successor].begin];
    const bool was_live = live[graph[id].begin];
    for (Position at = graph[id].end; at-- > graph[id].begin;) {
      const std::optional<Place> access = code[at].op == Op::Load ? control_block_access(code, at) : std::nullopt;
      is_live = (access && overlap(*access, place)) || (is_live && !may_change_control_block(code, at, place));
      live[at] = is_live;
    }
    return is_live != was_live;
  });
  return live;
}

class Unfolder {
 public:
  Unfolder(const FunctionPlan& plan, PrivateData& data, Splitting splitting, const std::set<Position>& guarded)
      : plan_(plan),
        graph_(plan.code().graph()),
        data_(data),
        splitting_(splitting),
        liveness_(plan.code()),
        needs_guard_(leads_to(plan.code(), guarded, plan)) {}

  std::optional<Unfolding> run(int most_slots) && {
    node_for({0, plan_.state_at_entry()});
    for (int slots = 0; !pending_.empty();) {
      const std::size_t index = std::get<2>(pending_.extract(pending_.begin()).value());
      const ResidualBlock residual = residual_block_from(nodes_[index].point, plan_, data_);
      if (!std::exchange(is_counted_.at(index), 1)) slots += slot_count(residual.code);
      if (slots > most_slots) return std::nullopt;
      std::vector<std::size_t> next;
      next.reserve(residual.exits.size());
      for (const ProgramPoint& exit : residual.exits) next.push_back(node_for(exit));
      nodes_[index].next = std::move(next);
    }
    return laid_out();
  }

 private:
  [[nodiscard]] bool heads_loop(Position at) const {
    const BlockId id = graph_.block_at(at);
    return at == graph_[id].begin && std::ranges::any_of(graph_[id].predecessors, [&](BlockId from) {
             return graph_[from].rank && graph_.is_back_edge(from, id);
           });
  }

  [[nodiscard]] bool sets_apart(const Known& known) const {
    if (known.kind == Known::Kind::Number || known.kind == Known::Kind::Constant || known.kind >= Known::Kind::Selected)
      return false;
    if (splitting_ == Splitting::ByValues) return true;
    return splitting_ == Splitting::ByEntries && (known.kind != Known::Kind::Folded || known.value == 0);
  }

  bool is_live_in_control_block(Place place, Position at) {
    if (!passed_on_.contains(place)) passed_on_[place] = control_block_liveness(plan_.code(), place);
    return passed_on_[place][at];
  }

  void forget_what_is_dead(ProgramPoint& point) {
    const Block& block = graph_[graph_.block_at(point.at)];
    point.state.is_guarded &= needs_guard_[point.at];
    // A block may be only a label.
    if (block.body == block.end) return;
    const Live& live = liveness_.before(std::max(point.at, block.body));
    std::erase_if(point.state.known, [&](const auto& entry) {
      if (is_in_control_block(entry.first)) return !is_live_in_control_block(entry.first, point.at);
      return entry.first.is_register() ? !live.has(entry.first.reg) : (live.stack & entry.first.bytes()).none();
    });
  }

  std::size_t node_for(ProgramPoint point) {
    forget_what_is_dead(point);
    AbstractState identity = point.state;
    identity.is_guarded &= splitting_ != Splitting::Never;
    const bool is_loop = heads_loop(point.at);
    std::erase_if(identity.known, [&](const auto& entry) { return is_loop || !sets_apart(entry.second); });
    const auto [entry, is_new] = indices_.try_emplace({point.at, std::move(identity)}, nodes_.size());
    if (is_new) {
      nodes_.push_back({point});
      is_counted_.push_back(0);
    }
    AbstractState& state = nodes_[entry->second].point.state;
    if (!is_new && point.state.entails(state)) return entry->second;
    state.is_guarded &= point.state.is_guarded;
    std::erase_if(state.known, [&](const auto& each) {
      const Known* other = point.state.find(each.first);
      return other == nullptr || *other != each.second;
    });
    pending_.emplace(graph_[graph_.block_at(point.at)].rank.value(), point.at, entry->second);
    return entry->second;
  }

  /// Whether `to` should stand right after `from`: it did as compiled, or nothing else leads to it.
  [[nodiscard]] bool follows(std::size_t from, std::size_t to, int arrivals) const {
    const BlockId before = graph_.block_at(nodes_[from].point.at);
    const BlockId after = graph_.block_at(nodes_[to].point.at);
    return arrivals == 1 || after == before || after == before + 1;
  }

  /// The nodes that can still be reached, in runs along first exits, and else in the compiled order.
  [[nodiscard]] Unfolding laid_out() const {
    std::vector<int> arrivals(nodes_.size());
    std::vector<std::size_t> reached{0};
    arrivals[0] = 1;
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const std::size_t next : nodes_[reached[i]].next) {
        if (arrivals[next]++ == 0) reached.push_back(next);
      }
    }
    std::ranges::stable_sort(reached, {}, [&](std::size_t index) { return nodes_[index].point.at; });

    Unfolding unfolding;
    std::vector<std::optional<std::size_t>> places(nodes_.size());
    for (std::size_t index : reached) {
      while (!places[index]) {
        places[index] = unfolding.nodes.size();
        const std::vector<std::size_t>& next = unfolding.nodes.emplace_back(nodes_[index]).next;
        if (!next.empty() && follows(index, next[0], arrivals[next[0]])) index = next[0];
      }
    }
    for (Unfolding::Node& node : unfolding.nodes) {
      for (std::size_t& next : node.next) next = places[next].value();
    }
    return unfolding;
  }

  const FunctionPlan& plan_;
  const FlowGraph& graph_;
  PrivateData& data_;
  Splitting splitting_;
  Liveness liveness_;
  std::vector<bool> needs_guard_;
  std::map<Place, std::vector<bool>> passed_on_;

  std::vector<Unfolding::Node> nodes_;
  std::vector<std::uint8_t> is_counted_;
  std::map<std::pair<Position, AbstractState>, std::size_t> indices_;
  /// The rank of a node's block, its position and its index.
  std::set<std::tuple<std::size_t, Position, std::size_t>> pending_;
};

}  // namespace

std::optional<Unfolding> unfold(const FunctionPlan& plan, PrivateData& data, Splitting splitting,
                                const std::set<Position>& guarded, int most_slots) {
  return Unfolder(plan, data, splitting, guarded).run(most_slots);
}

}  // namespace bpftrim
