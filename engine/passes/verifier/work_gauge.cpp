#include "passes/verifier/work_gauge.h"

#include <algorithm>
#include <limits>

namespace bpftrim {
namespace {

/// What an instruction above a ceiling counts besides its weight.
constexpr double kExcessWeight = 4;

ProgramCode code_for(const GaugedLoad& load, CodeView own) {
  ProgramCode code(load.code.begin(), load.code.end());
  code[load.function] = own;
  return code;
}

double reading_of(const GaugedLoad& load, double instructions) {
  return load.weight * instructions + kExcessWeight * std::max(0.0, instructions - load.ceiling.instructions);
}

/// The most instructions whose reading is within `bound`.
std::uint32_t instructions_within(const GaugedLoad& load, double bound) {
  const double most = bound < reading_of(load, load.ceiling.instructions)
                          ? bound / load.weight
                          : (bound + kExcessWeight * load.ceiling.instructions) / (load.weight + kExcessWeight);
  return static_cast<std::uint32_t>(std::min<double>(most + 1, WorkGauge::kHorizon));
}

}  // namespace

WorkGauge::WorkGauge(std::vector<GaugedLoad> loads, const FunctionHistory& history, bool may_grow)
    : loads_(std::move(loads)),
      compiled_slots_(slot_count(history.compiled().code())),
      compiled_cost_(Objective(history.options()).cost_of(history.compiled())),
      may_grow_(may_grow) {}

std::optional<double> WorkGauge::reading_up_to(CodeView code, double bound) const {
  double sum = 0;
  for (const GaugedLoad& load : loads_) {
    if (sum > bound) return std::nullopt;
    const std::uint32_t limit = instructions_within(load, bound - sum);
    const WalkResult result = walk_program(*load.program, code_for(load, code), limit);
    if (result.doubts > load.ceiling.doubts) return std::nullopt;
    sum += reading_of(load, result.instructions);
  }
  return sum <= bound ? std::optional(sum) : std::nullopt;
}

double WorkGauge::reading(CodeView code) const {
  double sum = 0;
  for (const GaugedLoad& load : loads_)
    sum += reading_of(load, walk_program(*load.program, code_for(load, code), kHorizon).instructions);
  return sum;
}

bool WorkGauge::is_below_limit(CodeView code) const {
  return std::ranges::all_of(loads_, [&](const GaugedLoad& load) {
    return walk_program(*load.program, code_for(load, code)).instructions <= kVerifierWorkLimit;
  });
}

std::vector<LineSurvey> WorkGauge::survey(CodeView code) const {
  const GaugedLoad& load = loads_.front();
  return std::move(survey_program(*load.program, code_for(load, code))[load.function]);
}

bool WorkGauge::allows_growth(const View& before, const View& after) const {
  const auto is_within = [](double now, double then, double compiled) {
    return now <= std::max(then, compiled * kMostGrowth);
  };
  const auto total = [](const Cost& cost) { return static_cast<double>(cost.total); };
  return may_grow_ || (has_room(slot_count(before.code()), slot_count(after.code())) &&
                       is_within(after.cost().expected, before.cost().expected, compiled_cost_.expected) &&
                       is_within(total(after.cost()), total(before.cost()), total(compiled_cost_)));
}

}  // namespace bpftrim
