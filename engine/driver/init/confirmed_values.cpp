#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "driver/check/measure/outcome.h"
#include "driver/init/steps.h"

namespace bpftrim {
namespace {

using PlacedVerdicts = std::map<ProgramPlace, LoadResult>;

/// Of the programs that load in `before`, those that do not in `after`.
ProgramPlaces lost_between(const PlacedVerdicts& before, const PlacedVerdicts& after) {
  ProgramPlaces lost;
  for (const auto& [place, verdict] : after) {
    if (!is_sound(verdict) && is_sound(before.at(place))) lost.insert(place);
  }
  return lost;
}

/// Keeps as many of the values as a program loads with, by halving them.
void keep_harmless(Survey& survey, ProgramPlace program, std::span<const SwitchSettings::value_type> values,
                   SwitchSettings& kept, ProjectDraft& draft) {
  SwitchSettings trial = kept;
  trial.insert(values.begin(), values.end());
  const LoadResult verdict = survey.best_verdicts({program}, draft.setup_with(trial)).at(program);
  if (is_sound(verdict)) {
    kept = std::move(trial);
  } else if (values.size() == 1) {
    draft.left_off.push_back(fmt::format("{} = {}, with which {} does not load: {}", values[0].first, values[0].second,
                                         survey.function(program).name, why_unsound(verdict)));
  } else {
    keep_harmless(survey, program, values.first(values.size() / 2), kept, draft);
    keep_harmless(survey, program, values.subspan(values.size() / 2), kept, draft);
  }
}

}  // namespace

void confirm_values(Survey& survey, const SwitchSettings& values, ProjectDraft& draft) {
  draft.most_code = values;
  draft.left_off.clear();
  const PlacedVerdicts compiled = survey.best_verdicts(survey.programs(), draft.setup_with({}));
  PlacedVerdicts turned_on;
  for (;;) {
    turned_on = survey.best_verdicts(survey.programs(), draft.setup_with(draft.most_code));
    const ProgramPlaces lost = lost_between(compiled, turned_on);
    if (lost.empty()) break;
    const std::vector<SwitchSettings::value_type> suspects(draft.most_code.begin(), draft.most_code.end());
    draft.most_code.clear();
    // The others are mostly lost for the same reason, and else have their turn next.
    keep_harmless(survey, *lost.begin(), suspects, draft.most_code, draft);
  }
  draft.needs_values = !lost_between(turned_on, compiled).empty();
  const auto shows_more = [&](const PlacedVerdicts::value_type& entry) {
    std::vector<SlotRange> walked = compiled.at(entry.first).walked;
    const int before = slots_in(walked);
    std::ranges::copy(entry.second.walked, std::back_inserter(walked));
    return slots_in(walked) > before;
  };
  if (!draft.needs_values && std::ranges::none_of(turned_on, shows_more)) draft.most_code.clear();
}

}  // namespace bpftrim
