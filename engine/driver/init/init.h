#pragma once

#include "driver/check/budget_check.h"
#include "driver/init/draft.h"

namespace bpftrim {

struct InitRequest {
  FilePaths objects;
  /// Without any, the stock kernels that load something, and later ones if a program needs them.
  std::vector<std::string> kernels;
  /// Empty for the configuration of the current folder.
  std::filesystem::path config;
  /// Empty for the usual place in the repository, or "none".
  std::filesystem::path workflow;
  std::string action{kUnnamedAction};
  std::string build_command = "make";
  bool overwrites = false;
};

struct InitReport {
  ProjectDraft draft;
  /// Empty if none was written.
  std::filesystem::path workflow;
  /// What `check` finds with the new configuration, short of most loads with other values in `.rodata`.
  CheckReport check;
};

/// Why a load failed, with the kernel.
std::string cause_in_words(const Load& load);

/// Writes a configuration with which `check` passes, and a workflow. A kernel that the user named and that does not
/// start is an EnvironmentError.
InitReport init_project(const InitRequest& request, const Frontend& frontend);

}  // namespace bpftrim
