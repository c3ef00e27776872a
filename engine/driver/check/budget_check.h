#pragma once

#include "driver/check/finding.h"
#include "driver/command.h"

namespace bpftrim {

/// A failure for each of `unmatched_in_setups`.
Findings check_setups(const Config& config, const std::vector<Input>& inputs);

/// Judges the loads against the expected failures and the base, and the figures against the budgets, whose judgements
/// it adds to the programs. `base_is_waived` says that the user knows that there is no base.
Findings judge(Measurement& measurement, const Config& config, bool base_is_waived);

/// How many programs a verdict does not vouch for, even if it is a pass.
struct Gaps {
  /// A budget covers them and could not be judged.
  int unjudged = 0;
  /// They could not be put before one of the kernels.
  int unverified = 0;
  /// They are refused with other values in `.rodata`.
  int rodata = 0;
};

Gaps gaps_of(const Measurement& measurement);

struct CheckRequest {
  FilePaths objects;
  Project project;
  /// A folder of objects, an object or a saved report. "none" says that the user knows that there is no base.
  std::filesystem::path base;
  /// `check` judges the configuration's budgets and those below. `stats` only measures.
  bool checks_budgets = false;
  std::vector<Budget> budgets;
};

/// What `stats` and `check` found.
struct CheckReport {
  /// Only `check` gives a verdict.
  bool checks_budgets = false;
  /// The configuration file, if one was read.
  std::filesystem::path config;
  Measurement measurement;
  Findings findings;
  std::vector<DeclaredFusion> fusions;
  std::vector<DeclaredSpecialization> specializations;
};

/// A kernel that does not start is a finding, and leaves the verdicts of the others.
CheckReport check_objects(const CheckRequest& request, const Frontend& frontend);

}  // namespace bpftrim
