#pragma once

#include "driver/check/measure/base.h"
#include "driver/declared_workloads.h"

namespace bpftrim {

/// Counts and times the programs of the declared workloads on each kernel, beside their base.
class WorkloadRunner {
 public:
  /// Reads all captures and dumps, and needs no kernel. Throws InputError. Both arguments must outlive it.
  WorkloadRunner(const Config& config, const std::vector<Input>& inputs);

  /// Gives the programs of the inputs' measurement their workloads, and those that were loaded their runs. `base` may
  /// be null, and has otherwise been compared with the measurement.
  void run(Measurement& measurement, const Kernels& kernels, const Base* base) const;

 private:
  const std::vector<Input>& inputs_;
  /// For each input.
  std::vector<std::vector<DeclaredRun>> runs_;
};

}  // namespace bpftrim
