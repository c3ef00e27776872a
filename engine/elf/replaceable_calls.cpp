#include "elf/replaceable_calls.h"

#include <algorithm>

#include "bpf/helpers.h"

namespace bpftrim {
namespace {

/// The subprograms that are not only ever named as static ones.
std::set<std::size_t> global_subprograms(const Object& object) {
  std::set<std::size_t> named_static;
  std::set<std::size_t> globals;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    const Function& function = object.functions()[index];
    for (const Insn& insn : function.code) {
      const auto callee = insn.ref == kNoRef ? std::nullopt : object.callee_at(index, insn.origin);
      if (callee) (function.environment.reference(insn.ref).static_function ? named_static : globals).insert(*callee);
    }
  }
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    if (!object.functions()[index].is_program && !named_static.contains(index)) globals.insert(index);
  }
  return globals;
}

}  // namespace

void CallAnchors::add(const CallAnchors& other) {
  functions.insert(other.functions.begin(), other.functions.end());
  helpers.insert(other.helpers.begin(), other.helpers.end());
}

bool CallAnchors::includes(const CallAnchors& other) const {
  return std::ranges::includes(functions, other.functions) && std::ranges::includes(helpers, other.helpers);
}

ReplaceableCalls::ReplaceableCalls(Object object)
    : object_(std::move(object)), globals_(global_subprograms(object_)), within_global_(globals_) {
  for (std::vector pending(globals_.begin(), globals_.end()); !pending.empty();) {
    const Function& caller = object_.functions()[pending.back()];
    pending.pop_back();
    std::ranges::copy_if(caller.callees, std::back_inserter(pending),
                         [&](std::size_t callee) { return within_global_.insert(callee).second; });
  }
  for (const Function& function : object_.functions()) {
    for (const std::size_t callee : function.callees) reached_by_call(callee);
  }
}

const CallAnchors& ReplaceableCalls::reached_by_call(std::size_t callee) {
  const auto [entry, is_new] = by_call_.try_emplace(callee);
  if (!is_new) return entry->second;
  const Function& function = object_.functions()[callee];
  CallAnchors anchors;
  if (globals_.contains(callee) || function.untouchable) anchors.functions.insert(callee);
  for (const Insn& insn : function.code) {
    if (may_change_packet(insn)) anchors.helpers.insert(insn.imm);
  }
  for (const std::size_t next : function.callees) anchors.add(reached_by_call(next));
  return entry->second = std::move(anchors);
}

CallAnchors ReplaceableCalls::of(std::size_t function, const Insn& insn) const {
  CallAnchors anchors;
  if (may_change_packet(insn)) anchors.helpers.insert(insn.imm);
  const auto callee = insn.ref == kNoRef ? std::nullopt : object_.callee_at(function, insn.origin);
  if (callee) anchors = by_call_.at(*callee);
  if (!is_within_global(function)) anchors.helpers.clear();
  return anchors;
}

CallAnchors ReplaceableCalls::from(std::size_t function, CodeView code, Position start,
                                   const std::optional<Insn>& barrier) const {
  CallAnchors anchors;
  if (globals_.empty() || start >= code.size()) return anchors;
  const FlowGraph graph(code);
  std::set<Position> seen{start};
  for (std::vector pending{start}; !pending.empty();) {
    Position at = pending.back();
    pending.pop_back();
    const Block& block = graph[graph.block_at(at)];
    for (; at < block.end && code[at] != barrier; ++at) anchors.add(of(function, code[at]));
    if (at < block.end) continue;
    for (const BlockId next : block.successors()) {
      if (seen.insert(graph[next].begin).second) pending.push_back(graph[next].begin);
    }
  }
  return anchors;
}

bool ReplaceableCalls::may_decide_anchor(std::size_t function, Position at) const {
  if (globals_.empty()) return false;
  if (!from(function, object_.functions()[function].code, at + 1).empty()) return true;
  // A verifier follows a static function back into its callers, and takes the result of a global one as unknown.
  std::set seen{function};
  for (std::vector pending{function}; !pending.empty();) {
    const std::size_t callee = pending.back();
    pending.pop_back();
    if (globals_.contains(callee) && !object_.functions()[callee].is_hidden) continue;
    for (std::size_t index = 0; index < object_.functions().size(); ++index) {
      const Function& caller = object_.functions()[index];
      if (std::ranges::count(caller.callees, callee) == 0 || !seen.insert(index).second) continue;
      if (caller.untouchable || !from(index, caller.code).empty()) return true;
      pending.push_back(index);
    }
  }
  return false;
}

}  // namespace bpftrim
