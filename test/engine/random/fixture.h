#pragma once

#include "elf/toolchain.h"
#include "kernel/kernel.h"
#include "support/seeded.h"

namespace bpftrim {

/// Skips its tests without clang, or where this machine's kernel loads no programs.
class RandomInKernel : public Seeded {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
    kernel = open_kernel("host");
  }

  std::unique_ptr<Kernel> kernel;
};

}  // namespace bpftrim
