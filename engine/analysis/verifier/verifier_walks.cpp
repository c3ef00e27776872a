#include <array>
#include <limits>
#include <map>

#include "analysis/verifier/verifier_model.h"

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

}  // namespace bpftrim
