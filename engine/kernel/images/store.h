#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernel/images/debian.h"
#include "kernel/images/image.h"
#include "kernel/images/source.h"
#include "kernel/vm/process.h"

// The cache of kernels. Each has a folder `kernels/KEY` with `vmlinuz`, `config`, `modules/`, and in `source` what it
// was fetched as. The same layout is looked for in /usr/share/bpftrim, so a container image gets its kernels by
// fetching them once with BPFTRIM_CACHE_DIR=/usr/share/bpftrim.

namespace bpftrim {

/// $BPFTRIM_CACHE_DIR, or else "bpftrim" in the user's cache. Empty if the user has no home.
std::filesystem::path cache_folder();

enum class Freshness : std::uint8_t { Cached, Refetched };

/// The image of a source that is neither the host nor none. What is not stored yet, or is damaged, is first fetched
/// into the cache, whole or not at all. A name keeps the release that it got then, except that "latest" is looked up
/// again after a day. Throws InputError for an unknown version and for a file that is no kernel, and EnvironmentError
/// if a download fails.
KernelImage image_of(const KernelSource& source, const Patience& patience = {},
                     Freshness freshness = Freshness::Cached);

struct StoredKernel {
  /// As `--kernel` takes it.
  std::string source;
  std::string release;
  const Machine* machine = nullptr;
  std::filesystem::path folder;
  bool has_modules = false;
};

/// Those of the cache, and then the installed ones, without the damaged ones.
std::vector<StoredKernel> stored_kernels();

/// As `DebianKernels::all`.
std::vector<ServedKernel> served_kernels(const Machine& machine, std::vector<std::string>& problems);

}  // namespace bpftrim
