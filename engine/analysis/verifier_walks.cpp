#include "analysis/verifier_walks.h"

#include <map>

namespace bpftrim {
namespace {

/// One of the states that `state` stands for, with a constant for every number.
State with_constants(State state) {
  std::map<std::uint64_t, std::uint64_t> chosen;
  state.for_each_value([&](Value& value) {
    if (value.nature == Nature::Pointer) return;
    const std::uint64_t small = value.number.bits.value | (value.number.bits.unknown & 5);
    const std::uint64_t sample = value.number.contains(small) ? small : value.number.umin;
    value.number = Number::of(chosen.try_emplace(value.id, sample - value.delta).first->second + value.delta);
  });
  return state;
}

}  // namespace

std::vector<VerifierWalk> verifier_walks(const TypedCode& code, const ValueAnalysis& truth, const ValueAnalysis& oldest,
                                         KernelVersion oldest_version, Position begin) {
  const Evaluator most = truth.at(begin);
  const State least = oldest.at(begin).state();
  const State constants = with_constants(most.state());
  const Knowledge old_rules = Knowledge::of_verifier(oldest_version);
  const Knowledge new_rules = Knowledge::of_newest_verifier();

  const std::array<std::pair<const State*, Knowledge>, 5> starts{{{&least, old_rules},
                                                                  {&least, new_rules},
                                                                  {&most.state(), new_rules},
                                                                  {&constants, old_rules},
                                                                  {&constants, new_rules}}};
  std::vector<VerifierWalk> walks;
  walks.reserve(starts.size());
  for (const auto& [state, knowledge] : starts) {
    walks.push_back({{*state, most.types(), code.environment(), knowledge, 0}, knowledge, state == &constants});
    walks.back().start.name_by_source();
    if (state == &constants) walks.back().start.assume_constant_globals();
  }
  return walks;
}

}  // namespace bpftrim
