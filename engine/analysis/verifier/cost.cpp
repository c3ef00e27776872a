#include "analysis/verifier/cost.h"

#include <algorithm>

#include "bpf/helpers.h"
#include "bpf/kernel_cast.h"

namespace bpftrim {
namespace {

constexpr Position kStallReach = 32;

/// Whether a load overlaps a store shortly before it and does not lie within it. It then waits for the store to retire.
bool stalls(const TypedCode& code, Position first, Position at) {
  const Insn& load = code[at];
  const bool on_stack = code.footprint(at).space == Space::Stack;
  const int begin = on_stack ? code.footprint(at).place().begin : load.off;
  for (Position before = at; before-- > std::max(first, at - std::min(at, kStallReach));) {
    const Insn& store = code[before];
    if (store.op == Op::Call || (!on_stack && (writes(store) & reg_bit(load.src)) != 0)) return false;
    if (store.op != Op::Store || (on_stack ? code.footprint(before).space != Space::Stack : store.dst != load.src))
      continue;
    const int stored = on_stack ? code.footprint(before).place().begin : store.off;
    if (stored < begin + load.size && begin < stored + store.size)
      return begin < stored || begin + load.size > stored + store.size;
  }
  return false;
}

/// `known_time` gives the time of a segment, if it has one.
template <class KnownTime>
Cost summed_cost(const TypedCode& code, const CostProfile& profile, const MeasuredWeights* measured,
                 KnownTime known_time) {
  Cost cost{.runs = block_weights(code, measured), .segment_times = std::vector<std::int64_t>(code.segments().size())};
  for (SegmentId id = 0; id < code.segments().size(); ++id) {
    if (!code.types_of(id)) continue;
    const Segment& segment = code.segments()[id];
    const std::optional<std::int64_t> known = known_time(id);
    std::int64_t& time = cost.segment_times[id] = known.value_or(0);
    for (Position at = segment.begin; !known && at < segment.end; ++at) {
      const bool is_cast = cast_part_of(code[at], code.environment()) == CastPart::Call;
      time += profile.of(is_cast ? make_copy(0, 1) : code[at]);
      if (code[at].op == Op::Load && stalls(code, code.graph()[segment.block].body, at))
        time += profile.of(CostClass::ForwardingStall);
    }
    cost.total += time;
    cost.expected += cost.runs[segment.block] * static_cast<double>(time);
  }
  return cost;
}

}  // namespace

Cost cost_of(const TypedCode& code, const CostProfile& profile, const MeasuredWeights* measured) {
  return summed_cost(code, profile, measured, [](SegmentId) { return std::optional<std::int64_t>(); });
}

Cost cost_of(const TypedCode& code, const CostProfile& profile, const MeasuredWeights* measured,
             const TypedCode& earlier, const Cost& earlier_cost) {
  const auto lead_of = [](const TypedCode& version, SegmentId id) {
    const Segment& segment = version.segments()[id];
    return std::min(kStallReach, segment.begin - version.graph()[segment.block].begin);
  };
  // A segment keeps its time if it is as it was, with the lines before it on which a load may wait.
  return summed_cost(code, profile, measured, [&](SegmentId id) -> std::optional<std::int64_t> {
    const SegmentId old = code.segments()[id].earlier;
    if (old == kNoSegment || lead_of(code, id) != lead_of(earlier, old)) return std::nullopt;
    for (SegmentId each = code.segments().at(code.segments()[id].begin - lead_of(code, id)); each <= id; ++each) {
      const SegmentId then = code.segments()[each].earlier;
      if (then == kNoSegment || then + (id - each) != old || !earlier.types_of(then) ||
          earlier.types_of(then)->footprints != code.types_of(each)->footprints) {
        return std::nullopt;
      }
    }
    return earlier_cost.segment_times[old];
  });
}

double dispatch_time(const TypedCode& code, const Cost& cost, const CostProfile& profile) {
  const FlowGraph& graph = code.graph();
  // A selector picks among copies of the call, each of which starts its block.
  const auto has_twin = [&](Position at) {
    return std::ranges::any_of(graph[graph.block_at(at)].predecessors, [&](BlockId from) {
      return graph[from].next && graph[from].taken && code[graph[*graph[from].next].body] == code[at] &&
             code[graph[*graph[from].taken].body] == code[at];
    });
  };
  double runs = 0;
  for (Position at = 0; at < code.code().size(); ++at) {
    if (code[at] != make_helper_call(kLookupHelper) || !code.is_reachable(at)) continue;
    const Type map = code.types_at(at).regs[1];
    if (map.may_be(kind::kMap) && !map.exact && !has_twin(at)) runs += cost.runs[graph.block_at(at)];
  }
  return runs * static_cast<double>(profile.of(CostClass::MapDispatch));
}

}  // namespace bpftrim
