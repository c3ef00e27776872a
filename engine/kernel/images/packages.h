#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernel/images/image.h"
#include "kernel/vm/process.h"

// Gets the files that a kernel comes in, and takes from them what a guest needs. Failures throw EnvironmentError.

namespace bpftrim {

/// A package, a layer of a container image, or a bare image.
struct KernelArchive {
  std::filesystem::path file;
  /// For messages.
  std::string name;
  /// Whether a server chose its content. The user is to blame for any other, which is an InputError.
  bool is_served = false;
};

/// Has curl fetch a URL into `folder`, and holds the file to the digest at the URL's end.
KernelArchive download(const std::string& url, const std::filesystem::path& folder, const Patience& patience);

/// Has skopeo, which checks their digests, copy the layers of a container image into `folder`.
std::vector<KernelArchive> pull_layers(const std::string& reference, const Machine& machine,
                                       const std::filesystem::path& folder, const Patience& patience);

/// Writes `vmlinuz`, `config` and `modules/` into `folder`. No path in an archive decides where a file goes.
KernelImage unpack_kernel(const std::vector<KernelArchive>& archives, const std::filesystem::path& folder);

}  // namespace bpftrim
