#pragma once

#include "pipeline/report.h"

namespace bpftrim {

struct StatsReport {
  struct Program {
    std::string name;
    std::string section;
    int slots = 0;
    /// The frames of its deepest chain of calls, as the code uses them. A kernel rounds each one up.
    int stack_bytes = 0;
    /// The maps that its code names.
    int maps = 0;
    int isa = 1;
    Verdicts verdicts;
  };
  struct File {
    std::string input;
    int slots = 0;
    std::vector<Program> programs;
    std::vector<SkippedFunction> skipped;
  };

  std::vector<File> objects;
  std::vector<KernelName> kernels;
};

StatsReport measure(const std::vector<Input>& inputs, const Kernels& kernels);

}  // namespace bpftrim
