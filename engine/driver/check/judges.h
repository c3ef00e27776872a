#pragma once

#include "driver/check/budget_check.h"
#include "formats/config/config.h"

// The two judges of the budget check, and which programs and loads a budget or an expected failure is about.

namespace bpftrim {

/// A pattern matches a program's name or section. With a colon it also matches OBJECT:PROGRAM.
bool matches_any(const std::vector<std::string>& patterns, const ProgramName& program);

bool covers(const Scope& scope, const MeasuredObject& object, const MeasuredProgram& program);

/// The same, where `programs` may also match what the program was called in the base.
bool covers_through_rename(const Scope& scope, const MeasuredObject& object, const MeasuredProgram& program);

bool covers(const Scope& scope, const KernelName& kernel);

bool covers_configuration(const Scope& scope, const std::string& configuration);

bool covers_workload(const Scope& scope, const std::string& workload, const std::string& configuration);

/// A finding for each pattern that matches nothing. A kernel that this run merely leaves out, as a job of a matrix
/// does, is a warning. Anything else fails.
Findings unmatched_patterns(const Scope& scope, const Measurement& measurement, const Config& config);

/// Judges what the kernels said of each program, against the expected failures and the base.
Findings judge_loads(const Measurement& measurement, const Config& config);

/// Adds the budget's judgements to the programs that it covers, or lists it there as unjudged. Returns what is over it,
/// and what it cannot judge. With `base_is_waived`, a growth budget without a base only warns.
Findings apply_budget(const Budget& budget, Measurement& measurement, bool base_is_waived);

}  // namespace bpftrim
