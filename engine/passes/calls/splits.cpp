// A call for each map. A verifier inlines a lookup, or at least calls the map's own function, only if one map reaches
// the call on all paths. Where the maps are chosen just before, each way gets a copy of the call. Elsewhere each choice
// also sets a selector, which the verifier follows:
//
//       r8 = tcp_map                 r8 = tcp_map; selector = 0
//       if w9 == 6 goto L1           if w9 == 6 goto L1
//       r8 = any_map                 r8 = any_map; selector = 1
//   L1: ...                      L1: ...
//       r1 = r8                      r1 = r8
//       call 1                       if selector == 1 goto L2
//                                    call 1
//                                    goto L3
//                                L2: call 1
//                                L3:
//
// Both calls are the old one, so the proof does not care whether the selector is right.

#include <algorithm>
#include <bit>
#include <map>

#include "passes/calls/site.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMostMaps = 4;

/// A map, or the inner maps of one, which a verifier takes for one.
using MapSource = std::pair<RefId, bool>;

std::optional<MapSource> source_made_by(const View& view, Position at) {
  const Insn& insn = view[at];
  if (insn.op == Op::LoadImm && insn.ref != kNoRef) return MapSource{insn.ref, false};
  const Type outer = insn == make_helper_call(kLookupHelper) ? view.typed().types_at(at).regs[1] : Type{};
  return outer.is_exact(kind::kMap) ? std::optional(MapSource{outer.value, true}) : std::nullopt;
}

/// Follows a map back through copies and spills.
class MapTrace {
 public:
  explicit MapTrace(const View& view) : view_(view) {}

  /// The maps that a place may hold before a line. Nothing if it may hold anything else.
  std::optional<std::set<MapSource>> sources(Position at, Place place) const {
    std::set<MapSource> found;
    std::set<std::pair<Position, Place>> seen;
    for (std::vector<std::pair<Position, Place>> pending{{at, place}}; !pending.empty();) {
      const auto [line, held] = pending.back();
      pending.pop_back();
      const std::vector<Position> setters = setters_of(line, held);
      if (setters.empty()) return std::nullopt;
      for (const Position setter : setters) {
        if (const auto made = source_made_by(view_, setter)) {
          found.insert(*made);
        } else if (const auto copied = copied_by(setter); !copied) {
          return std::nullopt;
        } else if (seen.emplace(setter, *copied).second) {
          pending.emplace_back(setter, *copied);
        }
      }
    }
    return found;
  }

  /// The last lines on the way to `at` that set the map while it is still one alone.
  void add_choices(Position at, Place place, std::map<Position, MapSource>& choices, std::set<Position>& seen) const {
    for (const Position setter : setters_of(at, place)) {
      if (!seen.insert(setter).second) continue;
      const std::optional<MapSource> made = source_made_by(view_, setter);
      const std::set<MapSource> maps = made ? std::set{*made} : sources(setter, copied_by(setter).value()).value();
      if (maps.size() == 1) {
        choices[setter] = *maps.begin();
      } else {
        add_choices(setter, copied_by(setter).value(), choices, seen);
      }
    }
  }

 private:
  [[nodiscard]] bool sets(Position at, Place place) const {
    if (place.is_register()) return (writes(view_[at]) & reg_bit(place.reg)) != 0;
    const Footprint& footprint = view_.typed().footprint(at);
    return view_[at].op == Op::Store && footprint.space == Space::Stack && overlap(footprint.place(), place);
  }

  /// Empty if a way from the entry has none.
  [[nodiscard]] std::vector<Position> setters_of(Position at, Place place) const {
    std::vector<Position> setters;
    std::set<Position> seen;
    for (std::vector<Position> pending{at}; !pending.empty();) {
      const std::vector<Position> before = lines_before(view_, pending.back());
      pending.pop_back();
      if (before.empty()) return {};
      for (const Position line : before) {
        if (seen.insert(line).second) (sets(line, place) ? setters : pending).push_back(line);
      }
    }
    return setters;
  }

  [[nodiscard]] std::optional<Place> copied_by(Position at) const {
    const Insn& insn = view_[at];
    if (insn.is_copy()) return Place{insn.src};
    if (view_.typed().footprint(at).space != Space::Stack || insn.size != 8 || insn.src == kNoReg) return std::nullopt;
    return insn.op == Op::Load ? view_.typed().footprint(at).place() : Place{insn.src};
  }

  const View& view_;
};

double gain_of_split(const CallSite& site) {
  const Helper& helper = site.helper();
  if ((helper.model != Helper::Model::LooksUp && !helper.has(Helper::kUpdatesMap)) || site.types.regs[1].exact ||
      site.types.regs != site.view.typed().types_at(site.at).regs) {
    return 0;
  }
  const auto maps = MapTrace(site.view).sources(site.at, {1});
  if (!maps || maps->size() < 2 || maps->size() > kMostMaps) return 0;
  // An update is called directly, and not inlined.
  return site.price(CostClass::MapDispatch) / (helper.model == Helper::Model::LooksUp ? 1 : 2);
}

/// The ways into the call's block, if the map is one alone on each, and few lines lie before the call.
std::vector<Edge> edges_with_one_map(const CallSite& site, const std::map<Position, MapSource>& choices) {
  constexpr Position kLongestCopy = 6;
  const View& view = site.view;
  const Block& block = view.block_at(site.at);
  const std::vector<Edge> edges = edges_into(view, block);
  const auto has_choice = [&](Edge edge) {
    const auto next = choices.lower_bound(view.block_at(edge.last).body);
    return next != choices.end() && next->first <= edge.last;
  };
  const bool is_short = site.at <= block.body + kLongestCopy &&
                        std::ranges::count(view.lines(block.body, site.at), Op::Call, &Insn::op) == 0;
  return is_short && edges.size() == choices.size() && std::ranges::all_of(edges, has_choice) ? edges
                                                                                              : std::vector<Edge>();
}

/// The slot in which an earlier split keeps a selector for these very choices.
std::optional<Place> selector_after(const View& view, const std::map<Position, std::int64_t>& choices,
                                    const std::set<Position>& between) {
  const Position first = choices.begin()->first + 2;
  if (first >= view.code().size() || view[first].op != Op::Store || view.typed().footprint(first).space != Space::Stack)
    return std::nullopt;
  const Place slot = view.typed().footprint(first).place();
  const auto sets_selector = [&](const auto& choice) {
    const auto [at, selector] = choice;
    return at + 2 < view.code().size() &&
           view[at + 1] == make_alu(Alu::Mov, 8, view[at + 1].dst, imm_operand(selector)) &&
           view[at + 2] == make_store(8, kFramePointer, frame_offset(slot.begin), reg_operand(view[at + 1].dst));
  };
  const auto overwrites = [&](Position at) {
    return !choices.contains(at - 2) && (view.typed().usage_of(at, at + 1).stack_written & slot.bytes()).any();
  };
  return std::ranges::all_of(choices, sets_selector) && std::ranges::none_of(between, overwrites) ? std::optional(slot)
                                                                                                  : std::nullopt;
}

/// Has each choice note its selector, and gives the slot of that.
std::optional<Place> set_selectors(const CallSite& site, Draft& draft,
                                   const std::map<Position, std::int64_t>& choices) {
  const View& view = site.view;
  std::set<Position> starts;
  for (const auto& [at, selector] : choices) starts.insert(at);
  std::set<Position> lines = lines_between(view, starts, site.at);
  if (const auto slot = selector_after(view, choices, lines)) return slot;
  lines.merge(starts);
  const std::optional<Place> slot = spare_slot(view, lines);
  for (const auto& [at, selector] : choices) {
    // Before 6.3 a verifier forgets the constant of an immediate store.
    const Reg spare = std::countr_one(view.liveness().after(at).registers());
    if (!slot || spare >= kFramePointer) return std::nullopt;
    draft.insert_after(at, Code{make_alu(Alu::Mov, 8, spare, imm_operand(selector)),
                                make_store(8, kFramePointer, frame_offset(slot->begin), reg_operand(spare))});
  }
  return slot;
}

bool split_by_map(CallSite& site) {
  std::map<Position, MapSource> choices;
  std::set<Position> seen;
  MapTrace(site.view).add_choices(site.at, {1}, choices, seen);
  const std::vector<Edge> edges = edges_with_one_map(site, choices);
  if (!edges.empty() && copy_call_for(site, edges, gain_of_split(site))) return true;

  std::map<MapSource, std::int64_t> maps;
  std::map<Position, std::int64_t> selectors;
  for (const auto& [at, map] : choices) selectors[at] = maps.try_emplace(map, maps.size() + 1).first->second;
  Draft draft(site.view, "call-split");
  const std::optional<Place> slot = set_selectors(site, draft, selectors);
  if (!slot) return false;
  const Label done = draft.new_label();
  Code lines{make_load(8, 0, kFramePointer, frame_offset(slot->begin))};
  Code calls{site.call()};
  for (std::int64_t selector = 2; selector <= std::ssize(maps); ++selector) {
    const Label own = draft.new_label();
    lines.push_back(make_branch(Cond::Eq, 8, 0, imm_operand(selector), own));
    calls.insert(calls.end(), {make_jump(done), make_label(own), site.call()});
  }
  lines.insert(lines.end(), calls.begin(), calls.end());
  lines.push_back(make_label(done));
  // Any other rule would take the calls for the same, and merge them again.
  site.pinned = {site.call().origin};
  return site.land_instead(draft, lines, gain_of_split(site));
}

}  // namespace

const CallRule kSplitByMap{gain_of_split, split_by_map};

}  // namespace bpftrim
