#pragma once

#include <string>
#include <string_view>

#include "kernel/kernel.h"

// A kernel that is too old for a program refuses it, and so will every kernel of that version. One that was merely
// built without an option says nothing about the program.

namespace bpftrim {

struct KernelBuild {
  std::string release;
  /// Empty if unknown.
  std::string config;
  /// Whether it has its own BTF.
  bool has_types = false;
  /// As `KernelImage::lacks_modules`.
  bool lacks_modules = false;
};

KernelBuild host_build();

/// Whether the configuration is known, and does not have this option built in.
bool lacks_option(std::string_view config, std::string_view option);

/// Makes a verdict undecided if the way that the kernel was built is its cause, and says in the reason what it lacks.
/// `module_problem` is that of the job.
void blame_build(LoadResult& verdict, const KernelBuild& build, const std::string& module_problem);

}  // namespace bpftrim
