#pragma once

#include <map>

#include "random/trials.h"

namespace bpftrim {

/// A kernel that results are loaded on, and the rights that they are loaded with.
struct LoadTarget {
  std::string name;
  std::shared_ptr<Kernel> kernel;
  KernelVersion version;
  bool has_perfmon = true;

  /// The first refusal of one of the named programs.
  [[nodiscard]] std::optional<LoadResult> refusal(const Object& object, const std::vector<std::string>& programs) const;
};

/// The stock kernels if QEMU is installed, and the host with and without CAP_PERFMON. Each guest boots once.
const std::vector<LoadTarget>& load_targets();

enum class LoadOutcome : std::uint8_t {
  BothLoad,
  /// The original loads, and the result does not.
  Lost,
  OriginalIsRefused,
  /// The result is made for later kernels, or the program uses what this one lacks.
  NotAsked,
};

LoadOutcome load_outcome(const LoadTarget& target, const RandomTrial& trial, const OptimizedObject& result);

}  // namespace bpftrim
