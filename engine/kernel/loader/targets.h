#pragma once

#include <cstdint>

#include "kernel/loader/job.h"
#include "support/descriptor.h"

namespace bpftrim {

/// What the verifier checks a tracing, LSM or struct_ops program against.
struct Target {
  std::uint32_t btf_id = 0;
  /// The BTF of the module that has it. None for the kernel proper.
  Descriptor module;
  /// For struct_ops this is the index of the member.
  std::uint32_t attach_type = 0;
};

/// Looks the program's target up in the running kernel and its modules. Throws Refusal if it is not there.
Target find_target(const ProgramSpec& program, const ProgramType& type);

}  // namespace bpftrim
