#include "proof/splice/guard.h"

#include <algorithm>

namespace bpftrim {
namespace {

bool concerns_only_the_run(const TypedCode& code, Position at) {
  const Space space = code.footprint(at).space;
  switch (code[at].op) {
    case Op::Label:
    case Op::Alu:
    case Op::Swap:
    case Op::LoadImm:
    case Op::Jump:
    case Op::Branch: return true;
    case Op::Load:
    case Op::Store: return space == Space::Stack || space == Space::Packet || space == Space::Context;
    default: return false;
  }
}

}  // namespace

bool shares_guard_test(const TailGraph& graph, std::size_t head, std::size_t function, const TailSite& site) {
  if (function == head) return false;
  const TypedCode& code = graph.typed(function);
  const FlowGraph& flow = code.graph();
  std::set<BlockId> seen;
  // Each stretch runs from the start of a block to before a line, and lies on some way to the call.
  for (std::vector<std::pair<BlockId, Position>> pending{{flow.block_at(site.at), site.at}}; !pending.empty();) {
    const auto [id, end] = pending.back();
    pending.pop_back();
    for (Position at = flow[id].begin; at < end; ++at) {
      if (!concerns_only_the_run(code, at)) return false;
    }
    for (const BlockId before : flow[id].predecessors) {
      if (flow[before].rank && seen.insert(before).second) pending.emplace_back(before, flow[before].end);
    }
  }
  return true;
}

Bytes with_guarded_code(const Object& object, std::map<std::size_t, MixedCode> bodies) {
  std::vector<AddedUse> uses;
  for (auto& [function, body] : bodies) take_added_uses(function, body.code, uses);
  Bytes changed = object.with_mixed_code(bodies);
  if (uses.empty()) return changed;
  const Additions guard{.sections = {{kSpliceGuardRef, {kSpliceGuardSection, "bpftrim_fused_guard", Bytes(4)}}}};
  return with_added_uses(object, Object::parse(std::move(changed), "the fused object"), uses, guard);
}

}  // namespace bpftrim
