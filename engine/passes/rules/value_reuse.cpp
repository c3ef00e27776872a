// Redundancy elimination and loop-invariant code motion. A value stays in a register from where it was last at hand
// to where it is computed again:
//
//   *(u64 *)(r10 - 8) = r1             *(u64 *)(r10 - 8) = r7
//   call 5                    becomes  call 5                    and then the spill is dead
//   r2 = *(u64 *)(r10 - 8)
//   r0 += r2                           r0 += r7

#include <algorithm>

#include "bpf/pruning.h"
#include "passes/rules/alternatives.h"
#include "passes/rules/colouring.h"
#include "passes/rules/frozen_values.h"
#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMaxLines = 400;
constexpr Position kMaxSumDistance = 32;

/// Where a value comes from on every way to a line that makes it again.
struct Supply {
  std::vector<Position> lines;
  std::vector<WebId> sources;
  /// The lines before which it must be kept.
  std::set<Position> span;
};

bool is_reload(const View& view, Position at) {
  return view[at].op == Op::Load && view.typed().footprint(at).space == Space::Stack && !view[at].sign_extends;
}

/// Of a line whose value may be reused.
bool is_frozen_value(const View& view, Position at) {
  return view[at].op == Op::Load ? !is_reload(view, at) : reads(view[at]) == writes(view[at]);
}

/// The one line from which the innermost loop around `at` is entered.
std::optional<Position> line_before_loop(const View& view, Position at) {
  const FlowGraph& graph = view.graph();
  const std::size_t rank = *view.block_at(at).rank;
  for (std::size_t first = rank + 1; first-- > 0;) {
    std::vector<Position> entries;
    bool encloses = false;
    for (const BlockId from : graph[graph.order()[first]].predecessors) {
      encloses |= graph[from].rank >= rank;
      if (graph[from].rank < first) entries.push_back(graph[from].end - 1);
    }
    if (encloses) return entries.size() == 1 ? std::optional(entries[0]) : std::nullopt;
  }
  return std::nullopt;
}

bool is_step(const Insn& insn) {
  return insn.is(Alu::Add) && insn.size == 8 && insn.src == kNoReg && insn.ref == kNoRef;
}

Value value_after(const View& view, Position at) { return state_on(view, {at}).state().regs[view[at].dst]; }

/// `kNoWeb` if the line has nothing to do with the value that `again` makes, and nothing if it spoils it.
std::optional<WebId> source_at(const View& view, Position at, Position again) {
  const Insn& insn = view[at];
  const Webs& webs = view.webs();
  bool makes_it = false;
  if (is_frozen_value(view, again)) {
    makes_it = give_same_frozen_value(view, at, again);
  } else if (view[again].op == Op::Load) {
    const Place place = view.typed().footprint(again).place();
    const Footprint& footprint = view.typed().footprint(at);
    makes_it = footprint.space == Space::Stack && footprint.place() == place && !insn.sign_extends;
    if (makes_it && insn.op == Op::Store && insn.src < kFramePointer) return webs.before(at, insn.src);
    const auto changes_it = [&](const StackSpan& span) {
      return span.use != StackSpan::Use::Read && (span.bytes() & place.bytes()).any();
    };
    if (std::ranges::any_of(footprint.spans(), changes_it)) return std::nullopt;
  } else if (view[again].is_copy()) {
    if (insn.op == Op::Call || again - at > kMaxSumDistance) return std::nullopt;
    makes_it = is_step(insn) && value_after(view, at).is_identical(value_after(view, again + 1));
  } else if (view[again].ref != kNoRef) {
    makes_it = insn.op == Op::LoadImm && insn.ref == view[again].ref && insn.imm == view[again].imm;
  } else {
    makes_it = constant_set_by(insn) == constant_set_by(view[again]);
  }
  return makes_it && !webs[webs.written(at)].is_fixed ? webs.written(at) : kNoWeb;
}

std::optional<Supply> supply_for(const View& view, Position again) {
  Supply supply{.span = {again}};
  for (std::vector<Position> pending{again}; !pending.empty();) {
    const Position at = pending.back();
    pending.pop_back();
    if (at == 0 || supply.span.size() > kMaxLines) return std::nullopt;
    for (const Position before : lines_before(view, at)) {
      const std::optional<WebId> source = before == again ? kNoWeb : source_at(view, before, again);
      if (!source) return std::nullopt;
      if (*source != kNoWeb) {
        supply.lines.push_back(before);
        supply.sources.push_back(*source);
      } else if (supply.span.insert(before).second) {
        pending.push_back(before);
      }
    }
  }
  return supply;
}

bool opens_test_of_global(const View& view, Position at) {
  const Position last = view.block_at(at).end - 1;
  if (view[at].ref == kNoRef || view[last].op != Op::Branch) return false;
  const std::optional<GlobalTest> test = branch_on_global(view.code(), last, view.typed().environment());
  return test && test->address == at;
}

/// A branch on a global keeps its shape only if no label lies between it and the loads.
bool is_in_sight(const View& view, const Supply& supply, Position again) {
  const Position source = supply.lines.front();
  return supply.lines.size() == 1 && source < again &&
         std::ranges::count(view.lines(source, again), Op::Label, &Insn::op) == 0;
}

Colouring::Obstacles obstacles_in(const View& view, const Supply& supply, Position again,
                                  const std::vector<WebId>& group) {
  const Webs& webs = view.webs();
  Colouring::Obstacles obstacles;
  std::set<WebId> rivals;
  for (const Position at : supply.span) {
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (std::ranges::count(group, webs.before(at, reg)) == 0) rivals.insert(webs.before(at, reg));
    }
    if (at == again) continue;
    rivals.insert(webs.written(at));
    if (webs.written(at) == kNoWeb) obstacles.clobbered |= writes(view[at]);
  }
  rivals.erase(kNoWeb);
  obstacles.rivals.assign(rivals.begin(), rivals.end());
  return obstacles;
}

/// Takes the address that the line `again` loads from `holder`, which holds it on every way there.
bool take_held_address(StepAcceptor& acceptor, Position again, Reg holder) {
  const View& view = acceptor.view();
  Draft draft(view, "reuse-address");
  draft.replace(again, holder == view[again].dst ? Code{} : Code{make_copy(view[again].dst, holder)});
  return claim_held(draft, view, again, {holder, again}) && acceptor.land(draft);
}

/// The same for a value of frozen data, which the `sources` have made.
bool take_frozen_value(StepAcceptor& acceptor, Position again, Reg holder, const std::vector<Position>& sources) {
  const View& view = acceptor.view();
  Draft draft(view, "reuse-setting");
  const std::vector<Position> recipe = sure_recipe(view, again);
  const auto is_claimed = [&](Position source) { return claim_recipe(draft, view, sure_recipe(view, source)); };
  if (!claim_recipe(draft, view, recipe) || !std::ranges::all_of(sources, is_claimed)) return false;
  replace_recipe(draft, view, recipe, holder == view[again].dst ? Code{} : Code{make_copy(view[again].dst, holder)});
  return claim_held(draft, view, again, {holder, again}) && acceptor.land(draft);
}

bool reuse_from(StepAcceptor& acceptor, Position again, const Supply& supply, bool shares_register) {
  const View& view = acceptor.view();
  std::vector<WebId> group = supply.sources;
  if (shares_register) group.push_back(view.webs().written(again));
  Colouring colouring(view, acceptor.objective().goal() == Goal::Size);
  const std::optional<Reg> holder = colouring.unite(group, obstacles_in(view, supply, again, group));
  return holder && acceptor.is_new("reuse", again, shares_register ? 1 : 0) && acceptor.attempt([&] {
    const bool renames = colouring.renames_any();
    if (renames && !acceptor.land(colouring.draft("rename"))) return false;
    const Position at = renames ? acceptor.moved(again) : again;
    if (is_frozen_value(view, again)) {
      std::vector<Position> sources = supply.lines;
      for (Position& source : sources) source = renames ? acceptor.moved(source) : source;
      return take_frozen_value(acceptor, at, *holder, sources);
    }
    if (view[again].ref != kNoRef) return take_held_address(acceptor, at, *holder);
    const Reg reg = acceptor.view()[at].dst;
    return acceptor.land(
        "reuse", {at, at + (view[again].is_copy() ? 2 : 1), reg == *holder ? Code{} : Code{make_copy(reg, *holder)}});
  });
}

/// A call's result cannot leave its register, but a copy of it can be kept in place of its spill.
bool reuse_through_copy(StepAcceptor& acceptor, Position again, const Supply& supply) {
  const View& view = acceptor.view();
  if (supply.lines.size() != 1 || !view.webs()[supply.sources[0]].is_fixed) return false;
  const Position spill = supply.lines[0];
  Insn store = view[spill];
  if (store.op != Op::Store || view.liveness().after(again).stack[view.typed().footprint(again).place().begin])
    return false;
  store.src = std::countr_one(view.liveness().before(spill).registers());
  if (store.src >= kFramePointer || !acceptor.is_new("keep", again)) return false;
  return acceptor.attempt([&] {
    if (!acceptor.land("copy", {spill, spill + 1, {make_copy(store.src, view[spill].src), store}})) return false;
    const Position at = acceptor.moved(again);
    const std::optional<Supply> copied = supply_for(acceptor.view(), at);
    return copied && reuse_from(acceptor, at, *copied, true);
  });
}

}  // namespace

bool reuse_value(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& insn = view[at];
  const bool is_sum = insn.is_copy() && is_step(view[at + 1]) && view[at + 1].dst == insn.dst;
  const bool is_dear = is_sum || is_reload(view, at) || loads_address(insn, view.typed().environment());
  if (!is_dear && !constant_set_by(insn)) return false;
  const std::optional<Supply> supply = supply_for(view, at);
  return supply && !supply->sources.empty() && (!opens_test_of_global(view, at) || is_in_sight(view, *supply, at)) &&
         ((!is_sum && reuse_from(acceptor, at, *supply, true)) ||
          ((is_sum || insn.slots() > 1) && reuse_from(acceptor, at, *supply, false)) ||
          reuse_through_copy(acceptor, at, *supply));
}

bool copy_instead_of_reload(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const std::optional<Supply> supply = is_reload(view, at) ? supply_for(view, at) : std::nullopt;
  return supply && !supply->sources.empty() && reuse_from(acceptor, at, *supply, false);
}

bool reuse_frozen_value(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const std::vector<Position> recipe = sure_recipe(view, at);
  if (recipe.empty() || !acceptor.is_new("frozen", at) || may_feed_prediction(view, recipe)) return false;
  const std::optional<Supply> supply = supply_for(view, at);
  if (!supply || supply->sources.empty()) return false;
  const auto is_shaped = [&](Position user) {
    return view[user].op == Op::Branch && shape_site_at(view.code(), user, view.typed().environment());
  };
  if (std::ranges::any_of(users_of(view, at, {view[at].dst}).value_or(std::vector<Position>{}), is_shaped))
    return is_in_sight(view, *supply, at) && reuse_from(acceptor, at, *supply, true);
  return (recipe.size() == 2 && reuse_from(acceptor, at, *supply, true)) || reuse_from(acceptor, at, *supply, false);
}

bool hoist_from_loop(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if ((!constant_set_by(view[at]) && !is_reload(view, at)) || view.webs()[view.webs().written(at)].is_fixed)
    return false;
  const std::optional<Position> entry = line_before_loop(view, at);
  if (!entry) return false;
  const RegSet taken = view.liveness().before(*entry).registers() | view.liveness().after(*entry).registers();
  if (is_reload(view, at) && (view.typed().types_at(*entry).unset & view.typed().footprint(at).place().bytes()).any())
    return false;
  Insn early = view[at];
  early.dst = std::countr_one(taken);
  if (early.dst >= kFramePointer || !acceptor.is_new("loop", at)) return false;
  Draft draft(view, "hoist");
  if (view[*entry].has_target()) {
    draft.insert_before(*entry, Code{early});
  } else {
    draft.insert_after(*entry, Code{early});
  }
  const auto reuses = [&](Position line) {
    return reuse_value(acceptor, line) || copy_instead_of_reload(acceptor, line);
  };
  return acceptor.attempt([&] { return acceptor.land(draft) && reuses(acceptor.moved(at)); },
                          StepAcceptor::TieBreak::Time);
}

}  // namespace bpftrim
