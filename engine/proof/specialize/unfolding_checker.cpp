#include <algorithm>

#include "proof/specialize/splicing.h"
#include "proof/specialize/unfolding.h"
#include "proof/step/step.h"

namespace bpftrim {
namespace {

/// No verifier accepts code that nothing leads to.
Code reachable_part(const Code& code) {
  const FlowGraph graph(code);
  Code kept;
  for (const Block& block : graph.blocks()) {
    if (block.rank) kept.insert(kept.end(), &code[block.begin], code.data() + block.end);
  }
  return kept;
}

/// Sends each jump to a jump straight on.
void shorten_jumps(Code& code) {
  constexpr int kLongestChain = 8;
  std::map<Label, Label> onward;
  for (std::size_t at = code.size(), next = at; at-- > 0;) {
    if (code[at].op != Op::Label) next = at;
    if (code[at].op == Op::Label && next < code.size() && code[next].op == Op::Jump)
      onward[code[at].label] = code[next].label;
  }
  for (Insn& insn : code) {
    for (int i = 0; i < kLongestChain && insn.has_target() && onward.contains(insn.label); ++i)
      insn.label = onward[insn.label];
  }
}

bool opens_with(CodeView code, std::size_t at, Label label) {
  return at < code.size() && code[at] == make_label(label);
}

/// Without jumps to the next instruction, and with branches over a jump turned around where the ISA level allows.
/// The labels must be tidy.
Code with_fallthroughs(const Code& code, int isa) {
  const FlowGraph graph(code);
  // Older verifiers take a loop only if a jump closes it.
  const auto closes_loop = [&](std::size_t at) {
    return graph.is_back_edge(graph.block_at(at), graph.block_named(code[at].label));
  };
  Code kept;
  for (std::size_t at = 0; at < code.size(); ++at) {
    Insn insn = code[at];
    if (insn.op == Op::Jump && opens_with(code, at + 1, insn.label) && !closes_loop(at)) continue;
    if (insn.op == Op::Branch && insn.cond != Cond::Set && code[at + 1].op == Op::Jump &&
        opens_with(code, at + 2, insn.label)) {
      Insn turned = insn;
      turned.cond = negated(insn.cond);
      turned.label = code[at + 1].label;
      if (isa_level(turned) <= isa) std::tie(insn, at) = std::pair(turned, at + 1);
    }
    kept.push_back(insn);
  }
  return kept;
}

}  // namespace

UnfoldedFunction check_unfolding(const Unfolding& unfolding, const FunctionPlan& plan, PrivateData& data) {
  const std::vector<Unfolding::Node>& nodes = unfolding.nodes;
  require(!nodes.empty() && nodes[0].station.at == 0 && AbstractState().entails(nodes[0].station.belief),
          "the entry assumes something");
  UnfoldedFunction result;
  auto next_label = static_cast<Label>(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Unfolding::Node& node = nodes[index];
    const ResidualBlock passage = residual_block_from(node.station, plan, data);
    require(passage.exits.size() == node.next.size(), "a passage has other exits than claimed");
    for (std::size_t i = 0; i < node.next.size(); ++i) {
      require(node.next[i] < nodes.size() && nodes[node.next[i]].station.at == passage.exits[i].at,
              "a passage leads to another place");
      require(passage.exits[i].belief.entails(nodes[node.next[i]].station.belief), "a belief is not established");
    }
    result.code.push_back(make_label(index));
    splice(result.code, passage.code, next_label, [&](Label exit) { return node.next.at(exit - leave::kNext); });
    result.reliance.add(passage.reliance);
  }
  shorten_jumps(result.code);
  const Code reachable = with_tidy_labels(reachable_part(result.code));
  result.code = with_tidy_labels(with_fallthroughs(reachable, isa_level(plan.code->code())));
  return result;
}

}  // namespace bpftrim
