#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <string_view>

#include "support/files.h"

namespace bpftrim {

/// Tells, whenever a wait for a guest begins, the time by which it must end. Without one, only the usual limits hold.
using Patience = std::function<std::chrono::steady_clock::time_point()>;

/// `limit`, or the whole seconds that `patience` leaves if those are fewer.
inline std::chrono::seconds shortened(std::chrono::seconds limit, const Patience& patience) {
  if (!patience) return limit;
  const auto left = std::chrono::floor<std::chrono::seconds>(patience() - std::chrono::steady_clock::now());
  return std::clamp(left, std::chrono::seconds::zero(), limit);
}

struct KernelImage {
  Bytes image;
  /// The kernel's configuration, for `__kconfig` externs. Empty if unknown.
  Bytes config;
};

/// Reads an x86-64 bzImage, and the configuration beside it: "config-X" for "vmlinuz-X", and "config" for "vmlinuz".
/// Throws InputError, naming the file, if it is no such image, is cut short, or fails its checksum.
KernelImage read_kernel_image(const std::filesystem::path& path);

/// What `uname -r` will print, by the image's header.
std::string release_of(const KernelImage& kernel);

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
