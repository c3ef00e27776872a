#pragma once

#include "random/trials.h"

namespace bpftrim {

struct RandomFault {
  std::string text;
  bool loads = true;
};

/// The first expectation that `result` fails.
std::optional<RandomFault> fault_of(const RandomTrial& trial, Kernel& kernel, const Object& result);

/// The step that brings a fault about, below its function as it was then. The last step's result must be faulty.
std::string step_at_fault(const Object& start, const RewriteFile& file,
                          const std::function<bool(const Object&)>& is_faulty);

/// Writes all that it takes to study a result into a folder of `build/random`, and returns that.
std::filesystem::path keep_files(const std::string& name, const RandomTrial& trial, const OptimizedObject& result);

}  // namespace bpftrim
