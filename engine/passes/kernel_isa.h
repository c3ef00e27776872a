#pragma once

#include <array>

#include "analysis/values/knowledge.h"

namespace bpftrim {

constexpr KernelVersion first_kernel_with(int isa) {
  constexpr std::array<KernelVersion, 4> kFirst{{{3, 18}, {4, 14}, {5, 1}, {6, 6}}};
  return kFirst.at(isa - 1);
}

/// The highest ISA level that a kernel has.
constexpr int isa_of_kernel(KernelVersion version) {
  int level = 4;
  while (level > 1 && version < first_kernel_with(level)) --level;
  return level;
}

}  // namespace bpftrim
