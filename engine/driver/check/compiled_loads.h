#pragma once

#include "driver/check/measure/kernel_limits.h"
#include "driver/kernel_check.h"

namespace bpftrim {

/// What the kernels say of an object as compiled, to hold its specialized forms to.
class CompiledLoads {
 public:
  /// Loads every program under each of `setups`. `input` and `kernels` must outlive this.
  CompiledLoads(const Input& input, KernelLimits limits, const Kernels& kernels, const std::vector<NamedSetup>& setups);

  /// The programs that no kernel loads under any setup. There are none if no kernel was asked.
  [[nodiscard]] std::vector<std::size_t> unloadable() const;

  /// For `fit_specialization`: a limit that a program passes only in `changed`, or a load that it alone fails.
  [[nodiscard]] std::optional<std::string> obstacle(const Object& changed) const;

 private:
  struct Load {
    Kernel* kernel = nullptr;
    NamedSetup named;
    /// One for each program.
    std::vector<LoadResult> verdicts;
  };

  const Input& input_;
  std::vector<std::size_t> programs_;
  KernelLimits limits_;
  std::vector<Load> loads_;
};

}  // namespace bpftrim
