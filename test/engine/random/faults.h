#pragma once

#include "random/trials.h"

namespace bpftrim {

struct RandomFault {
  std::string text;
  bool loads = true;
};

/// The first expectation that `result` fails.
std::optional<RandomFault> fault_of(const RandomTrial& trial, Kernel& kernel, const Object& result);

/// The step after which a fault first shows, below its function as it was then.
std::string reduced(const RandomTrial& trial, Kernel& kernel, const RewriteFile& file);

}  // namespace bpftrim
