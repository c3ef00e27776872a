#include <algorithm>

#include "proof/specialize/rules.h"

// A connection table's values are written in place, but often not for every key: Katran refreshes a timestamp only if
// the protocol in the key is UDP. A copy may stand in for a value wherever the program goes on to only read it. So the
// bytes that some keys share are propagated from the lookup on, and its result is followed along the ways that are
// left.

namespace bpftrim {

void assume_key(AbstractState& state, std::int16_t key_in_frame, const KeyClass& keys, std::uint32_t outer_key_size) {
  const int begin = kStackSize + key_in_frame - static_cast<int>(outer_key_size);
  for (std::size_t offset = outer_key_size, size = 0; offset < keys.mask.size();
       offset += std::max<std::size_t>(size, 1)) {
    size = 8;
    while (size != 0 &&
           ((begin + offset) % size != 0 || number_at(keys.mask, offset, size) != size_mask(static_cast<int>(size))))
      size /= 2;
    if (size == 0) continue;
    const Place place = Place::on_stack(begin + static_cast<int>(offset), static_cast<int>(size));
    std::erase_if(state.known,
                  [&](const auto& each) { return !each.first.is_register() && overlap(each.first, place); });
    state.known[place] = {Known::Kind::Folded, number_at(keys.value, offset, size)};
  }
}

std::set<MapAccess> accesses_for_keys(const ObjectSurvey& survey, const MapUse& use, const AccessSite& lookup,
                                      const LookupArguments& arguments, const KeyClass& keys) {
  if (!arguments.key_in_frame || count_bits(keys.mask) == 0) return accesses_through_result(survey, use, lookup);
  const GivenBytes no_constants;
  const FunctionPlan plain{&survey, lookup.function, &no_constants};
  const FlowGraph& graph = plain.code().graph();
  PrivateData no_data(0, 0);
  // What holds at the start of each block, on every way from the lookup.
  std::map<Position, AbstractState> states;
  ProgramPoint start{lookup.at};
  assume_key(start.state, *arguments.key_in_frame, keys, arguments.outer_key_size);
  FlowEdges edges;
  std::set<std::pair<std::size_t, Position>> pending;
  for (ProgramPoint point = start;;) {
    for (const ProgramPoint& exit : residual_block_from(point, plain, no_data).exits) {
      edges.emplace(graph[graph.block_at(point.at)].begin, exit.at);
      const auto [entry, is_new] = states.try_emplace(exit.at, exit.state);
      const auto is_lost = [&](const auto& claim) {
        const Known* known = exit.state.find(claim.first);
        return known == nullptr || *known != claim.second;
      };
      if (std::erase_if(entry->second.known, is_lost) > 0 || is_new)
        pending.emplace(graph[graph.block_at(exit.at)].rank.value(), exit.at);
    }
    if (pending.empty()) return accesses_through_result(survey, use, lookup, &edges);
    const Position next = pending.extract(pending.begin()).value().second;
    point = {next, states.at(next)};
  }
}

}  // namespace bpftrim
