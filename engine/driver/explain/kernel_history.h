#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "analysis/values/knowledge.h"
#include "bpf/environment.h"
#include "bpf/insn.h"

// The first mainline release of Linux that has each thing. The answer is nothing for what is older than 5.5 or unknown.

namespace bpftrim {

std::optional<KernelVersion> first_kernel_with_helper(std::int64_t id);
std::optional<KernelVersion> first_kernel_with_kfunc(std::string_view name);
/// By libbpf's name, such as "syscall".
std::optional<KernelVersion> first_kernel_with_program_type(std::string_view name);

struct KernelFeature {
  /// It reads on from "has no".
  std::string_view name;
  KernelVersion since;
  /// How to do without it.
  std::string_view remedy;
};

/// By libbpf's name, or as "type 33" where that has none.
std::optional<KernelFeature> feature_of_map_type(std::string_view name);
/// What an instruction needs beyond Linux 5.10. `reference` is its own, or null.
std::optional<KernelFeature> feature_of(const Insn& insn, const Reference* reference);

/// A sentence on a well-known field of the kernel, such as "task_struct.state", that has come or gone. Or nothing.
std::string_view history_of_field(std::string_view field);

}  // namespace bpftrim
