#include "proof/specialize/rules.h"

#include <algorithm>

#include "proof/checking.h"
#include "proof/specialize/block_writer.h"

// The rules of partial evaluation. The result runs in step with the compiled function. At each program point the two
// have the same registers, stack and memory, with two exceptions: the result has private state, and it may point to a
// copy of a value where the other points to the value, which no use tells apart (map_use.cpp). A residual block keeps
// that relation. Nothing is taken from a snapshot before its guards have been tested (map_calls.cpp). If they are off,
// all that the program can see is done by the compiled code.

namespace bpftrim {
namespace {

/// Appends a fragment or a residual block. Its own labels get numbers from `next_label` on, and its exits what `exit`
/// says.
void splice(Code& code, CodeView part, Label& next_label, const std::function<Label(Label)>& exit) {
  std::map<Label, Label> renamed;
  for (Insn insn : part) {
    if (insn.op == Op::Label || insn.has_target()) {
      const auto [entry, is_new] = renamed.try_emplace(insn.label);
      if (is_new) entry->second = insn.label >= leave::kNext ? exit(insn.label) : next_label++;
      insn.label = entry->second;
    }
    code.push_back(insn);
  }
}

}  // namespace

ResidualBlock ResidualBlockWriter::write() && {
  const TypedCode& code = plan_.code();
  const Block& block = code.graph()[code.graph().block_at(at_)];
  for (at_ = std::max(at_, block.body); at_ < block.end; ++at_) {
    const std::size_t begin = residual_.code.size();
    const bool goes_on = write_step(code[at_]);
    for (std::size_t i = begin; i < residual_.code.size(); ++i) residual_.code[i].origin = code[at_].origin;
    if (!goes_on) return std::move(residual_);
  }
  add(make_jump(exit_to(block.end, state_)));
  return std::move(residual_);
}

Label ResidualBlockWriter::exit_to(Position at, AbstractState state) {
  residual_.exits.push_back({at, std::move(state)});
  return leave::kNext + residual_.exits.size() - 1;
}

void ResidualBlockWriter::add_fragment(CodeView fragment, const std::function<Label(Label)>& other) {
  if (fragment.empty()) return;
  const Label next = next_label_++;
  splice(residual_.code, fragment, next_label_, [&](Label exit) { return exit == leave::kNext ? next : other(exit); });
  add(make_label(next));
}

bool ResidualBlockWriter::write_step(const Insn& insn) {
  if (insn.has_target()) {
    write_jump(insn);
    return false;
  }
  if (const auto write = plan_.clearings.find(at_); write != plan_.clearings.end()) {
    for (const Code& clearing : write->second) add_fragment(clearing);
  }
  const SelectorPlan& selector = plan_.selector;
  if (const auto call = selector.passed.find(at_); call != selector.passed.end()) pass_selector(call->second);
  chosen_.reset();
  if (selector.choices.contains(at_) || selector.reserved.contains(at_)) write_choice(insn);
  if (plan_.lookups.contains(at_) || plan_.writes.contains(at_)) {
    write_map_call();
    return false;
  }
  add(constant_folder_.step(at_));
  if (chosen_) state_.known[{insn.op == Op::Call ? Reg{0} : insn.dst}] = *chosen_;
  return insn.op != Op::Exit;
}

void ResidualBlockWriter::write_jump(Insn insn) {
  const FlowGraph& graph = plan_.code().graph();
  const Position target = graph[graph.block_named(insn.label)].begin;
  const std::optional<bool> taken = insn.op == Op::Jump ? std::optional(true) : constant_folder_.decide(insn);
  if (taken && insn.op != Op::Jump) {
    residual_.reliance.decided_branches.insert(at_);
    // The branch may have been all that told an old verifier of a number that went through the stack.
    for (const Reg reg : {insn.dst, insn.src}) {
      const Known* known = reg == kNoReg ? nullptr : state_.find({reg});
      if (known != nullptr && known->kind == Known::Kind::Number) add(make_constant(reg, known->value));
    }
  }
  const Label straight = exit_to(taken == true ? target : at_ + 1, state_);
  if (!taken) {
    insn.label = exit_to(target, state_);
    add(insn);
  }
  add(make_jump(straight));
}

void Reliance::add(const Reliance& other) {
  const auto merge = [](auto& into, const auto& from) { into.insert(from.begin(), from.end()); };
  merge(known_keys, other.known_keys);
  merge(probed, other.probed);
  merge(assumed_uniform, other.assumed_uniform);
  merge(selected, other.selected);
  merge(uniform, other.uniform);
  merge(folded_loads, other.folded_loads);
  merge(decided_branches, other.decided_branches);
}

ResidualBlock residual_block_from(const ProgramPoint& start, const FunctionPlan& plan, PrivateData& data) {
  return ResidualBlockWriter(start, plan, data).write();
}

UnfoldedFunction check_unfolding(const Unfolding& unfolding, const FunctionPlan& plan, PrivateData& data) {
  const std::vector<Unfolding::Node>& nodes = unfolding.nodes;
  require(!nodes.empty() && nodes[0].point.at == 0 && plan.state_at_entry().entails(nodes[0].point.state),
          "the entry assumes something");
  UnfoldedFunction result{selector_prologue(plan)};
  auto next_label = static_cast<Label>(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Unfolding::Node& node = nodes[index];
    const ResidualBlock residual = residual_block_from(node.point, plan, data);
    require(residual.exits.size() == node.next.size(), "a residual block has other exits than claimed");
    for (std::size_t i = 0; i < node.next.size(); ++i) {
      require(node.next[i] < nodes.size() && nodes[node.next[i]].point.at == residual.exits[i].at,
              "a residual block leads to another place");
      require(residual.exits[i].state.entails(nodes[node.next[i]].point.state), "an abstract state is not established");
    }
    result.code.push_back(make_label(index));
    splice(result.code, residual.code, next_label, [&](Label exit) { return node.next.at(exit - leave::kNext); });
    result.reliance.add(residual.reliance);
  }
  return result;
}

}  // namespace bpftrim
