#pragma once

#include <bpf/bpf.h>

#include <map>
#include <vector>

#include "kernel/loader/kernel_types.h"

namespace bpftrim {

/// Resolves the kfuncs of a job as current versions of libbpf and cilium/ebpf do. One that the kernel has with another
/// prototype counts as missing. The address of a missing weak one is zero, and its call is one that the verifier
/// refuses unless it is dead.
class KfuncBinder {
 public:
  /// Both must outlive it.
  KfuncBinder(const std::vector<Kfunc>& kfuncs, KernelTypes& kernel) : kfuncs_(kfuncs), kernel_(kernel) {}

  /// `types` are those of the job. Throws Refusal if a kfunc that is not weak is missing.
  void bind(std::vector<bpf_insn>& insns, const btf* types, bpf_prog_load_opts& options);

 private:
  std::optional<KernelTypes::Found> resolve(const Kfunc& kfunc, const btf* types);

  const std::vector<Kfunc>& kfuncs_;
  KernelTypes& kernel_;
  /// By index.
  std::map<std::int32_t, std::optional<KernelTypes::Found>> resolved_;
  /// A call names its module by a place in this, where the first stands for the kernel proper.
  std::vector<int> modules_{0};
};

}  // namespace bpftrim
