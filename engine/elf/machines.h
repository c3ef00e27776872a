#pragma once

#include <string_view>

#include "elf/btf/btf.h"

namespace bpftrim {

/// An architecture. There is one value of each, so they compare by address.
struct Machine {
  /// As Debian and container images name it, and so as `--kernel` does.
  std::string_view name;
  std::string_view title;
  /// How `uname -m` starts.
  std::string_view uname;
  /// As libbpf's `__TARGET_ARCH_` macros have it.
  std::string_view target;
  /// Members that only its frame of registers has.
  std::string_view registers;
};

// The two that guests run.
inline constexpr Machine kAmd64{"amd64", "x86-64", "x86_64", "x86", "r15 r14 r13"};
inline constexpr Machine kArm64{"arm64", "arm64", "aarch64", "arm64", "regs sp pc pstate"};

const Machine& host_machine();

/// The machine whose frame of registers an object's types describe. Null if they describe none or several, so that the
/// object is for any.
const Machine* compiled_for(const Btf& types);

}  // namespace bpftrim
