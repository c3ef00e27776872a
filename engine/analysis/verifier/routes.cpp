// A verifier has accepted all that follows a region from each state in which the old routes left it. So it accepts
// the rest again if each new route ends in a state that says at least as much as one of those.

#include <algorithm>

#include "analysis/verifier/verifier_model.h"

namespace bpftrim {
namespace {

struct Arrival {
  std::optional<Position> end;
  State state;
};

std::vector<Arrival> arrivals(const Evaluator& start, const std::vector<Route>& routes) {
  std::vector<Arrival> found;
  for (const Route& route : routes) {
    Evaluator evaluator = start;
    const bool is_walked = std::ranges::all_of(route.lines, [&](const Route::Line& line) {
      evaluator.run(*line.insn);
      return evaluator.follow(*line.insn, line.is_taken);
    });
    if (is_walked) found.push_back({route.end, evaluator.state()});
  }
  return found;
}

/// Routes that differ only in the range of a number, as those to the default of a switch, count as one.
std::optional<State> hull_for(const Arrival& now, const std::vector<Arrival>& before, const Live& live) {
  std::optional<State> hull;
  RegSet varying = 0;
  for (const Arrival& then : before) {
    bool fits = then.end == now.end;
    for (Reg reg = 0; fits && reg < kFramePointer; ++reg) {
      const Value& value = now.state.regs[reg];
      fits = (live.checked & reg_bit(reg)) == 0 || !value.is_constant() ||
             then.state.regs[reg].number.covers(value.number);
    }
    if (!fits) continue;
    if (!hull) hull = then.state;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      const Value& value = then.state.regs[reg];
      if (!value.is_constant()) varying |= reg_bit(reg);
      hull->regs[reg].number = hull->regs[reg].number.join(value.number);
      hull->regs[reg].low = hull->regs[reg].low.join(value.low);
    }
  }
  // A choice between constants is more to a verifier than their range.
  for (Reg reg = 0; hull && reg < kFramePointer; ++reg) {
    if ((live.checked & ~varying & reg_bit(reg)) != 0 && !now.state.regs[reg].is_constant()) return std::nullopt;
  }
  return hull;
}

}  // namespace

Objection objection_to_routes(const std::vector<VerifierWalk>& walks, const Liveness& liveness,
                              const std::vector<Route>& before, const std::vector<Route>& after) {
  const Live at_exit{.bits = {~std::uint64_t{0}}, .checked = reg_bit(0)};
  for (const VerifierWalk& walk : walks) {
    // Only a caller gives a number a range that the function does not show. Elsewhere such a sample would only rule out
    // the cases of a switch.
    if (walk.sampling == Sampling::Ranges && walk.start.state().callers_copies.empty()) continue;
    const StateComparison comparison(walk.has_constants());
    const std::vector<Arrival> known = arrivals(walk.start, before);
    for (const Arrival& now : arrivals(walk.start, after)) {
      const Live& live = now.end ? liveness.before(*now.end) : at_exit;
      const auto covers = [&](const Arrival& then) {
        return then.end == now.end && !comparison.object_to(then.state, now.state, live);
      };
      if (std::ranges::any_of(known, covers)) continue;
      const std::optional<State> hull = hull_for(now, known, live);
      if (!hull) return "the verifier would take a way that it did not take before";
      if (auto objection = comparison.object_to(*hull, now.state, live)) return objection;
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
