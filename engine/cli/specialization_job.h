#pragma once

#include <memory>

#include "cli/commands.h"
#include "driver/check/measure/kernel_limits.h"
#include "driver/report.h"
#include "passes/specialize/specializer.h"

namespace bpftrim {

/// One specialization, from a command line or from the configuration.
struct SpecializationJob {
  DeclaredSpecialization declared;
  std::filesystem::path output;
  Input input;
  std::unique_ptr<Specializer> specializer;
  /// As it was asked for, and after `specialize` as it is.
  SpecializationRecord record;
  /// The capture, or else one plain packet, and the dumps.
  Workload workload;
  /// What both versions run under: the default configuration, with the constants.
  LoadSetup setup;
  std::vector<std::string> warnings;

  // What `specialize` did.
  SpecializationReport report;
  std::size_t table_bytes = 0;

  // What `compare` found. Without a kernel, `unmeasured` says why nothing ran.
  std::optional<KernelName> ran_on;
  std::vector<BenchResult> gains;
  std::string unmeasured;

  /// Reads the object, the dumps and the capture. Throws InputError.
  SpecializationJob(DeclaredSpecialization what, std::filesystem::path result, const Arguments& arguments);

  /// Finds the hot keys, and returns the specialized object, which every kernel loads as it does the compiled one.
  Input specialize(const Kernels& kernels, const KernelLimits& limits, std::vector<NamedSetup> setups);

  /// Runs the final object, armed, beside the compiled one on the capture, and times both where a kernel can. Returns
  /// what they disagree on, if anything.
  std::optional<std::string> compare(const Object& result, const Kernels& kernels);
};

}  // namespace bpftrim
