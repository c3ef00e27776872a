// A compiler sets a verdict before each test that may end in it, and again whenever it changes. Here the edges that
// bring one constant to a block share a line that sets it, and the earlier ones die:
//
//   r7 = 1; if ... goto L9              if ... goto L7
//   r7 = 2; if ... goto L9              if ... goto L8
//   r7 = 1; if ... goto L9              if ... goto L7
//                                       L7: r7 = 1; goto L9
//                                       L8: r7 = 2; goto L9

#include <algorithm>

#include "passes/rules/rules.h"
#include "passes/rules/shared_lines.h"

namespace bpftrim {
namespace {

/// The edges into a block on which a register holds one constant.
struct ConstantEdges {
  Reg reg = 0;
  std::uint64_t value = 0;
  std::vector<Edge> edges;
  /// The lines that set it for them.
  std::set<Position> setters;
  /// The one of the edges that the others can go through.
  std::optional<Edge> host;
  /// The slots that are saved if all setters die.
  int promise = 0;
};

bool is_unconditional(const View& view, Edge edge) { return !edge.is_taken || view[edge.last].op == Op::Jump; }

/// The line on an edge that sets `reg` and is followed by nothing but the way into the block.
std::optional<Position> last_setter(const View& view, Edge edge, Reg reg) {
  const Position at = edge.last - (edge.is_taken && edge.last > 0 ? 1 : 0);
  const bool is_setter = is_unconditional(view, edge) && constant_set_by(view[at]) && view[at].dst == reg;
  return is_setter ? std::optional(at) : std::nullopt;
}

void survey(const View& view, ConstantEdges& group) {
  std::vector<Position> ends;
  for (const Edge edge : group.edges) ends.push_back(edge.last);
  group.setters = definitions_reaching(view, std::move(ends), group.reg);
  std::erase_if(group.setters, [&](Position at) { return !constant_set_by(view[at]); });
  for (const Edge edge : group.edges) {
    if (is_unconditional(view, edge) && (!group.host || last_setter(view, edge, group.reg))) group.host = edge;
  }
  group.promise = static_cast<int>(group.setters.size()) - (group.host ? 1 : 2);
}

std::vector<ConstantEdges> constants_into(const View& view, const Block& block) {
  std::map<std::pair<Reg, std::uint64_t>, std::vector<Edge>> by_value;
  for (const Edge edge : edges_into(view, block)) {
    const Evaluator known = state_on(view, edge);
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      const Value& value = known.state().regs[reg];
      if (view.liveness().before(block.body).has(reg) && value.is_constant() && view[edge.last].op != Op::MayGoto)
        by_value[{reg, value.number.umin}].push_back(edge);
    }
  }
  std::vector<ConstantEdges> groups;
  for (auto& [key, edges] : by_value) {
    if (edges.size() == 1 && last_setter(view, edges[0], key.first)) continue;
    survey(view, groups.emplace_back(ConstantEdges{key.first, key.second, std::move(edges)}));
  }
  return groups;
}

void add_shared_setter(Draft& draft, const View& view, const Block& block, const ConstantEdges& group) {
  const Label label = draft.new_label();
  const Code stub{make_label(label), set_constant(group.reg, group.value)};
  for (const Edge edge : group.edges) {
    if (edge != group.host) draft.redirect(edge, label);
    draft.rely_on(view.block_at(edge.last).body, reg_bit(group.reg) | reads(view[edge.last]));
  }
  draft.recompute(block.body, reg_bit(group.reg));
  if (!group.host) {
    Position end = block.body;
    while (view[end].falls_through()) ++end;
    draft.insert_after(end, stub);
    draft.insert_after(end, Code{make_jump(view[block.begin].label)});
  } else if (const auto setter = last_setter(view, *group.host, group.reg)) {
    draft.insert_before(*setter, Code{stub.front()});
  } else if (group.host->is_taken) {
    draft.insert_before(group.host->last, stub);
  } else {
    draft.insert_after(group.host->last, stub);
  }
}

/// Whether the value that a line sets is needed only on some edges.
bool serves_only(const View& view, Position setter, const std::vector<Edge>& edges) {
  const Reg reg = view[setter].dst;
  std::set<Position> seen;
  for (std::vector<Position> pending{setter}; !pending.empty();) {
    const Position at = pending.back();
    pending.pop_back();
    for (const Edge edge : edges_out_of(view, at)) {
      const Position next = edge.is_taken ? view.target_of(at).body : at + 1;
      if (std::ranges::count(edges, edge) > 0 || !view.liveness().before(next).has(reg) || !seen.insert(next).second)
        continue;
      if ((view.typed().footprint(next).registers & reg_bit(reg)) != 0) return false;
      pending.push_back(next);
    }
  }
  return true;
}

/// The slots that are saved by the setters that surely die.
int sure_gain(const View& view, const std::vector<ConstantEdges>& groups) {
  std::vector<Edge> edges;
  for (const ConstantEdges& group : groups) std::ranges::copy(group.edges, std::back_inserter(edges));
  int gain = 0;
  for (const ConstantEdges& group : groups) {
    gain += group.promise;
    for (const Position setter : group.setters) gain -= serves_only(view, setter, edges) ? 0 : 1;
  }
  return gain;
}

/// The same if all setters die, and the register loses its copies because it no longer lives across calls.
int hoped_gain(const View& view, const Block& block, const std::vector<ConstantEdges>& groups) {
  const Reg reg = groups.front().reg;
  const WebId web = view.webs().before(block.body, reg);
  const auto is_copy = [&](Position at) { return view[at].is(Alu::Mov) && view[at].src != kNoReg; };
  std::set<Position> copies;
  for (const Position at : view.webs()[web].lines) {
    if (is_copy(at) && (view[at].src == reg || (view[at].dst == reg && view.webs().written(at) == web)))
      copies.insert(at);
  }
  for (const Position setter : groups.front().setters) {
    if (setter > 0 && is_copy(setter - 1) && view[setter - 1].src == reg) copies.insert(setter - 1);
  }
  int promise = static_cast<int>(copies.size());
  for (const ConstantEdges& group : groups) promise += group.promise;
  return promise;
}

bool share_setters(StepAcceptor& acceptor, const Block& block, const std::vector<ConstantEdges>& groups,
                   bool is_hopeful) {
  const View& view = acceptor.view();
  const Reg reg = groups.front().reg;
  const int promise = is_hopeful ? hoped_gain(view, block, groups) : sure_gain(view, groups);
  const std::uint64_t variant =
      groups.front().value * 256 + groups.size() * 16 + reg + (std::uint64_t{1} << 40) * promise;
  if (promise <= 0 || !acceptor.is_new("constant-edges", block.body, variant)) return false;
  Draft draft(view, "share-constant");
  for (const ConstantEdges& group : groups) add_shared_setter(draft, view, block, group);
  return acceptor.attempt([&] {
    for (const ConstantEdges& group : groups) {
      for (const Position setter : group.setters) acceptor.look_at(setter);
    }
    acceptor.look_at(block.body);
    return acceptor.land(draft);
  });
}

bool share_constants(StepAcceptor& acceptor, Position at, bool is_hopeful) {
  const View& view = acceptor.view();
  const Block& block = view.block_at(at);
  if (at != block.body || block.begin == 0 || block.predecessors.size() < 2) return false;
  const std::vector<ConstantEdges> groups = constants_into(view, block);
  if (std::ranges::any_of(
          groups, [&](const ConstantEdges& group) { return share_setters(acceptor, block, {group}, is_hopeful); }))
    return true;
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    std::vector<ConstantEdges> together;
    std::ranges::copy_if(groups, std::back_inserter(together),
                         [&](const ConstantEdges& group) { return group.reg == reg; });
    if (together.size() > 1 && share_setters(acceptor, block, together, is_hopeful)) return true;
  }
  return false;
}

}  // namespace

bool sink_constants(StepAcceptor& acceptor, Position at) { return share_constants(acceptor, at, false); }

bool sink_constants_hopefully(StepAcceptor& acceptor, Position at) { return share_constants(acceptor, at, true); }

}  // namespace bpftrim
