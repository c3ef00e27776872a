#pragma once

#include <gmock/gmock.h>

#include <map>
#include <ostream>
#include <string>

#include "elf/toolchain.h"
#include "kernel/kernel.h"

namespace bpftrim {

constexpr const char* kQemu = "qemu-system-x86_64";
constexpr const char* kArm64Qemu = "qemu-system-aarch64";
constexpr const char* kArm64Guest = "6.12/arm64";

/// A file of this folder's `fixtures/`.
Object fixture(const std::string& name, const std::string& flags = "");

/// Runs each test on the host kernel and on every stock kernel, or on those in $BPFTRIM_TEST_KERNELS. Each boots once
/// for all tests.
class EachKernel : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  static Kernel& kernel();
  /// The verdict on every program, by name.
  static std::map<std::string, LoadResult> load_all(const Object& object, const LoadSetup& setup = {});
  [[nodiscard]] static bool is_since(int major, int minor) {
    return leading_numbers(kernel().release()) >= std::vector{major, minor};
  }
};

std::string kernel_label(const testing::TestParamInfo<std::string>& instance);

inline void PrintTo(const LoadResult& verdict, std::ostream* out) {
  *out << (verdict.loaded ? "loaded as " : "refused as ") << verdict.type << ": " << verdict.reason << '\n'
       << verdict.log;
}

MATCHER_P(loads_as, type, "") {
  return arg.loaded && arg.type == type && arg.reason.empty() && arg.verified_instructions > 0 && arg.jit_bytes > 0;
}

MATCHER_P(fails_with, text, "") {
  return !arg.loaded && arg.reason.find(text) != std::string::npos && arg.reason.find('\n') == std::string::npos;
}

}  // namespace bpftrim
