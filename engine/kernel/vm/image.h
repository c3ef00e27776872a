#pragma once

#include <filesystem>

#include "support/files.h"

namespace bpftrim {

struct KernelImage {
  Bytes image;
  /// The kernel's configuration, for `__kconfig` externs. Empty if unknown.
  Bytes config;
};

/// Reads an x86-64 bzImage, and the configuration beside it: "config-X" for "vmlinuz-X", and "config" for "vmlinuz".
/// Throws InputError, naming the file, if it is no such image, is cut short, or fails its checksum.
KernelImage read_kernel_image(const std::filesystem::path& path);

}  // namespace bpftrim
