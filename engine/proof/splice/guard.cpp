#include "proof/splice/guard.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <tuple>

#include "bpf/helpers.h"

namespace bpftrim {
namespace {

/// Whether what the line loads is only added to, and stored back where it came from.
bool only_counts(const TypedCode& code, Position at) {
  const Insn& load = code[at];
  const FlowGraph& flow = code.graph();
  // A line, the registers that depend on the load there, and whether its base still has the address.
  using State = std::tuple<Position, RegSet, bool>;
  std::set<State> seen;
  for (std::vector<State> pending{{at + 1, reg_bit(load.dst), load.dst != load.src}}; !pending.empty();) {
    auto [line, loaded, has_base] = pending.back();
    pending.pop_back();
    if (loaded == 0 || !seen.emplace(line, loaded, has_base).second) continue;
    const Insn& insn = code[line];
    const bool is_used = ((code.footprint(line).registers | reads(insn)) & loaded) != 0;
    const bool stores_back = has_base && insn == make_store(load.size, load.src, load.off, reg_operand(insn.src));
    if (is_used && !stores_back && !insn.is(Alu::Add)) return false;
    loaded = is_used ? loaded | writes(insn) : loaded & ~writes(insn);
    has_base &= (writes(insn) & reg_bit(load.src)) == 0;
    if (insn.falls_through()) pending.emplace_back(line + 1, loaded, has_base);
    if (insn.has_target()) pending.emplace_back(flow[flow.block_named(insn.label)].begin, loaded, has_base);
  }
  return true;
}

/// The address of an element depends on nothing but the key.
bool is_array_lookup(const TypedCode& code, Position at) {
  if (code[at] != make_helper_call(kLookupHelper)) return false;
  const TypeState types = code.types_at(at);
  if (!types.regs[1].is_exact(kind::kMap) || !types.regs[2].is_exact(kind::kStack)) return false;
  const std::uint32_t type = code.environment().reference(types.regs[1].value).map.type;
  return type == BPF_MAP_TYPE_ARRAY || type == BPF_MAP_TYPE_PERCPU_ARRAY;
}

bool learns_nothing_shared(const TypedCode& code, Position at) {
  const Space space = code.footprint(at).space;
  const bool is_own = space == Space::Stack || space == Space::Packet || space == Space::Context;
  switch (code[at].op) {
    case Op::Label:
    case Op::Alu:
    case Op::Swap:
    case Op::LoadImm:
    case Op::Jump:
    case Op::Branch:
    case Op::Store: return true;
    case Op::Load: return is_own || (space == Space::Shared && only_counts(code, at));
    case Op::Call: return is_array_lookup(code, at);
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
      if (!learns_nothing_shared(code, at)) return false;
    }
    for (const BlockId before : flow[id].predecessors) {
      if (flow[before].rank && seen.insert(before).second) pending.emplace_back(before, flow[before].end);
    }
  }
  return true;
}

Bytes with_guarded_code(const Object& object, std::map<std::size_t, MixedCode> bodies, std::string_view section) {
  std::vector<AddedUse> uses;
  for (auto& [function, body] : bodies) take_added_uses(function, body.code, uses);
  Bytes changed = object.with_mixed_code(bodies);
  if (uses.empty()) return changed;
  const std::string variable = fmt::format("{}_guard", section.substr(section.rfind('.') + 1));
  const Additions guard{.sections = {{kSpliceGuardRef, {std::string(section), variable, Bytes(4)}}}};
  return with_added_uses(object, Object::parse(std::move(changed), "the fused object"), uses, guard);
}

}  // namespace bpftrim
