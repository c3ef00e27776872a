#pragma once

#include "config/config.h"
#include "config/document.h"

namespace bpftrim {

/// The entries of the list "fuse". Their paths start from `folder`.
std::vector<DeclaredFusion> read_fusions(const ConfigNode& list, const std::filesystem::path& folder);

}  // namespace bpftrim
