#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "analysis/verifier/verifier_model.h"

// The states in which a verifier may arrive at some code, and the routes that it takes from there.
//
// A verifier has accepted all that follows a region from each state in which the old routes left it. So it accepts
// the rest again if each new route ends in a state that says at least as much as one of those.

namespace bpftrim {
namespace {

/// What is true, as a verifier would hold it that had found all of it.
State as_if_derived(State state, const State& least) {
  state.spills = least.spills;
  state.for_each_value([](Value& value) {
    if (value.nature == Nature::Pointer) return;
    value.set(Scalar::of(value.number));
    value.link = {link_named(mix(value.id, value.delta))};
  });
  return state;
}

/// The same for a verifier that also links a number to its copy plus a constant.
State with_near_copies(State state) {
  state.for_each_value([](Value& value) {
    if (value.nature != Nature::Pointer && value.delta <= std::numeric_limits<std::int32_t>::max())
      value.link = {link_named(mix(value.id, 0)), static_cast<std::int32_t>(value.delta)};
  });
  return state;
}

/// One of the states that `state` stands for, with a narrow range or a constant for every number.
State sampled(State state, Sampling sampling) {
  std::map<std::uint64_t, std::uint64_t> chosen;
  state.for_each_value([&](Value& value) {
    if (value.nature == Nature::Pointer) return;
    const std::uint64_t small = value.number.bits.value | (value.number.bits.unknown & 5);
    const std::uint64_t own = value.number.contains(small) ? small : value.number.umin;
    const std::uint64_t sample = chosen.try_emplace(value.id, own - value.delta).first->second + value.delta;
    value.set(Scalar::of(sample_from(value.number, sample, sampling)));
  });
  return state;
}

/// Before 6.8 a right shift keeps a word's range, and of its lower half only the known bits. So the sample of a shifted
/// number whose range may come from another function gets no bounds there.
State with_loose_halves(State state, const State& least) {
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    const Value& known = least.regs[reg];
    const bool is_shifted = known.number.umax >> 34 != 0 && known.number.smin >= 0;
    if (known.nature == Nature::Pointer || !known.depends_on_path || !is_shifted) continue;
    state.regs[reg].low = known.low;
    state.regs[reg].number.bits = known.number.bits;
  }
  return state;
}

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

std::vector<VerifierWalk> verifier_walks(const TypedCode& code, const ValueAnalysis& truth, const ValueAnalysis& oldest,
                                         KernelVersion oldest_version, Position begin) {
  const Evaluator known = truth.at(begin);
  const State least = oldest.at(begin).state();
  const State most = as_if_derived(known.state(), least);
  const std::array<std::pair<State, Sampling>, 4> starts{{{least, Sampling::None},
                                                          {most, Sampling::None},
                                                          {sampled(most, Sampling::Ranges), Sampling::Ranges},
                                                          {sampled(most, Sampling::Constants), Sampling::Constants}}};
  const std::vector<Knowledge> generations = Knowledge::of_generations(oldest_version);
  std::vector<VerifierWalk> walks;
  walks.reserve(starts.size() * generations.size());
  for (const auto& [state, sampling] : starts) {
    for (const Knowledge& knowledge : generations) {
      State start = state;
      if (sampling == Sampling::Ranges && knowledge.low_bounds && !knowledge.joint_bounds)
        start = with_loose_halves(std::move(start), least);
      if (&state == &starts[1].first && knowledge.near_copies) start = with_near_copies(std::move(start));
      walks.push_back({{std::move(start), known.types(), code.environment(), knowledge, 0}, knowledge, sampling});
      walks.back().start.name_by_source();
      walks.back().start.sample_inputs(sampling);
    }
  }
  return walks;
}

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
