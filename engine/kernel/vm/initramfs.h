#pragma once

#include <string_view>

#include "support/files.h"

namespace bpftrim {

/// A guest's whole file system, as an uncompressed cpio archive: the static program `init`, the kernel's
/// configuration, the serial ports and the mount points.
Bytes make_initramfs(std::string_view init, ByteView config);

}  // namespace bpftrim
