#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "elf/machines.h"
#include "support/files.h"

namespace bpftrim {

struct KernelImage {
  /// As QEMU boots it.
  Bytes image;
  const Machine* machine = &kAmd64;
  /// What `uname -r` will print.
  std::string release;
  /// The kernel's configuration, for `__kconfig` externs. Empty if unknown.
  std::string config;
  /// The folder below which its modules lie. Empty if there is none.
  std::filesystem::path modules;
  /// Whether it is known to have modules with BTF that are not at hand.
  bool lacks_modules = false;
};

/// An x86-64 bzImage or an arm64 Image, which may be compressed or wrapped in an EFI program. Throws InputError,
/// without a file name, if it is no such image, is cut short, or fails its checksum.
KernelImage parse_kernel_image(Bytes bytes);

/// The same from a file, with what lies beside it: "config-X" for "vmlinuz-X" and "config" for "vmlinuz", and the
/// modules of its release, as a package or the cache lays them out.
KernelImage read_kernel_image(const std::filesystem::path& path);

/// The kernel's own BTF. Empty if it has none.
Bytes types_in(const KernelImage& kernel);

}  // namespace bpftrim
