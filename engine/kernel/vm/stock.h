#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "kernel/patience.h"
#include "kernel/vm/image.h"

namespace bpftrim {

/// Debian's cloud kernel of one release.
struct StockKernel {
  std::string_view name;
  std::string_view suite;
};

constexpr std::array<StockKernel, 3> kStockKernels{{{"5.10", "bullseye"}, {"6.1", "bookworm"}, {"6.12", "trixie"}}};

/// $BPFTRIM_CACHE_DIR, or else "bpftrim" in the user's cache. Empty if the user has no home.
std::filesystem::path cache_folder();

/// The image `kernels/NAME/vmlinuz` in the cache, or else in /usr/share/bpftrim. If neither has it, or the cached one
/// is damaged, it is first fetched into the cache. So a container image gets its kernels by fetching them once with
/// BPFTRIM_CACHE_DIR=/usr/share/bpftrim.
KernelImage stock_image(const StockKernel& kernel, const Patience& patience = {});

/// Downloads and unpacks the cloud kernel of a Debian suite under `scratch`, and returns the path of its image.
///
/// apt does the work, as any user, with lists and a cache of its own. It checks the archive's signature against the
/// keys of the debian-archive-keyring package, and the package's hash against the archive. The mirror is
/// $BPFTRIM_DEBIAN_MIRROR, or else the one that this machine's apt uses. Throws EnvironmentError.
std::filesystem::path fetch_debian_kernel(std::string_view suite, const std::filesystem::path& scratch,
                                          const Patience& patience = {});

}  // namespace bpftrim
