#pragma once

#include "kernel/loader/kernel_types.h"
#include "kernel/loader/syscalls.h"

// An extension (freplace) is verified as a function of another program, which must be loaded. It is never attached.

namespace bpftrim {

struct ExtendedProgram {
  Descriptor program = Descriptor();
  /// Its BTF.
  Descriptor types = Descriptor();
  /// Why it did not load, if so.
  std::string problem;
};

/// Throws Refusal if the program did not load, or has no such function.
Target function_of(const ExtendedProgram& extended, const std::string& function);

/// Loads a program of this type that calls a function with the prototype of the extension in `submission`. Throws
/// Refusal if the kernel takes none.
Target made_up_target(const ProgramSpec& extension, const ProgramType& type, const Submission& submission);

}  // namespace bpftrim
