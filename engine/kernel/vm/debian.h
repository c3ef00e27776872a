#pragma once

#include <filesystem>
#include <string_view>

#include "kernel/patience.h"

namespace bpftrim {

/// Downloads and unpacks the cloud kernel of a Debian suite under `scratch`, and returns the path of its image.
///
/// apt does the work, as any user, with lists and a cache of its own. It checks the archive's signature against the
/// keys of the debian-archive-keyring package, and the package's hash against the archive. The mirror is
/// $BPFTRIM_DEBIAN_MIRROR, or else the one that this machine's apt uses. Throws EnvironmentError.
std::filesystem::path fetch_debian_kernel(std::string_view suite, const std::filesystem::path& scratch,
                                          const Patience& patience = {});

}  // namespace bpftrim
