#pragma once

#include <mutex>

#include "random/trials.h"

namespace bpftrim {

/// A kernel that results are loaded on, and the rights that they are loaded with.
class TrialKernel {
 public:
  /// `kernel_name` is as `--kernel` takes it.
  TrialKernel(std::string kernel_name, bool has_perfmon);

  /// The first refusal of one of the named programs. A guest that gives no answer has refused, and is booted again.
  std::optional<LoadResult> refusal(const Object& object, const std::vector<std::string>& programs);

  [[nodiscard]] std::string name() const { return kernel_name_ + (has_perfmon_ ? "" : " without CAP_PERFMON"); }
  [[nodiscard]] bool is_guest() const { return kernel_name_ != "host"; }
  [[nodiscard]] bool has_perfmon() const { return has_perfmon_; }
  [[nodiscard]] KernelVersion version() const { return version_; }
  [[nodiscard]] bool has(RandomFeature feature) const {
    return traits_of(feature).since <= version_ && (has_perfmon_ || feature != RandomFeature::Tracing);
  }

 private:
  std::string kernel_name_;
  bool has_perfmon_;
  std::unique_ptr<Kernel> kernel_;
  KernelVersion version_;
  std::mutex turn_;
};

/// The stock kernels if QEMU is installed, and the host with and without CAP_PERFMON. Each guest boots once.
const std::vector<std::unique_ptr<TrialKernel>>& trial_kernels();

enum class TrialLoad : std::uint8_t {
  BothLoad,
  /// The original loads, and the result does not.
  Lost,
  OriginalIsRefused,
  /// The result is made for later kernels, or the program uses what this one lacks.
  NotAsked,
};

TrialLoad load_outcome(TrialKernel& target, const RandomTrial& trial, const OptimizedObject& result);

}  // namespace bpftrim
