#pragma once

#include "driver/init/draft.h"
#include "driver/init/survey.h"

// The steps of `init`, in their order. Each fills in its part of the draft.

namespace bpftrim {

/// `types`: for the sections that no loader knows, and for those that name a target which no kernel has.
void guess_program_types(Survey& survey, ProjectDraft& draft);

/// The values of the settings in `.rodata` that leave the most code within reach, as far as the code alone tells.
SwitchSettings most_code_values(const std::vector<Input>& inputs);

/// `most_code`, `needs_values` and `left_off`: those of `values` with which no program is lost, if the verifiers walk
/// more with them.
void confirm_values(Survey& survey, const SwitchSettings& values, ProjectDraft& draft);

constexpr double kUsualCoverage = 90;

/// The budget on coverage that leaves a program some room, which is at most the usual one.
double least_coverage(const MeasuredProgram& program);

/// `expected_failures` and `budgets`, so that the measurement passes.
void allow_todays_figures(const Measurement& measurement, ProjectDraft& draft);

/// Takes those steps on the kernels that are `named`, or else on those that it chooses. `folder` is that of the
/// configuration.
std::pair<ProjectDraft, Measurement> draft_project(Survey& survey, const std::vector<KernelSource>& named,
                                                   const std::filesystem::path& folder, const Frontend& frontend);

}  // namespace bpftrim
