#pragma once

#include <gtest/gtest.h>

#include "kernel/kernel.h"

namespace bpftrim {

/// Skips its tests where this machine's kernel loads no programs.
class NeedsHostKernel : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  }
};

}  // namespace bpftrim
