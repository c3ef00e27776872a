#pragma once

#include "formats/config/config.h"
#include "formats/config/document.h"

namespace bpftrim {

/// The entries of the list "fuse". Their paths start from `folder`.
std::vector<DeclaredFusion> read_fusions(const ConfigNode& list, const std::filesystem::path& folder);

// What entries of "specialize" have too.
/// The file name under "output". `what` is the kind of entry.
std::string output_of(const ConfigNode& map, std::string_view what, std::string_view example);
/// What stands under "maps", each as NAME=DUMP.json.
std::vector<std::string> dumps_of(const ConfigNode& map, const std::filesystem::path& folder);

}  // namespace bpftrim
