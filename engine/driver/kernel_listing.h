#pragma once

#include "driver/command.h"

namespace bpftrim {

struct ListedKernel {
  /// As `--kernel` takes it.
  std::string name;
  std::string release;
  const Machine* machine = nullptr;
  /// Debian's suite that serves it. Empty if none was found to.
  std::string suite;
  /// Where it is kept. Empty if it is not cached.
  std::filesystem::path folder;
};

struct KernelListing {
  std::vector<ListedKernel> kernels;
  /// Some suite did not answer.
  bool is_partial = false;
};

/// What is cached, and unless `served_for` is null, the newest release of each version that Debian serves for it.
KernelListing list_kernels(const Machine* served_for, const Frontend& frontend);

struct FetchRequest {
  /// They decide the machines. Without any, each kernel is fetched as it is named.
  FilePaths objects;
  Project project;
  bool refreshes = false;
};

/// Puts into the cache the kernels that `check` would start. One that cannot be had does not keep the others out: its
/// EnvironmentError is thrown last.
KernelListing fetch_kernels(const FetchRequest& request, const Frontend& frontend);

}  // namespace bpftrim
