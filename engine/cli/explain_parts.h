#pragma once

#include <string>
#include <vector>

#include "cli/reports.h"

// What the table and the page of `explain` have in common.

namespace bpftrim {

struct ExplainedProgram {
  const MeasuredObject* object = nullptr;
  const MeasuredProgram* program = nullptr;
  /// Without those that only repeat the default configuration.
  std::vector<const Load*> loads;
};

/// Those that do not load somewhere come first, and then the costliest.
std::vector<ExplainedProgram> explained_programs(const Measurement& measurement);

/// Whether its hot spots tell something. Those of a walk that a fault has cut short do not.
bool shows_work(const Load& load);

/// "6.1: 1200 verified instructions, 0.1% of the limit; +200 (+20.0%) against the base"
std::string load_headline(const MeasuredProgram& program, const Load& load);

/// What a reader must know of a load's hot spots, as sentences.
std::vector<std::string> load_caveats(const MeasuredProgram& program, const Load& load);

/// The findings that are about no program, such as a kernel that did not start.
std::vector<std::string> run_notes(const CheckReport& report);

}  // namespace bpftrim
