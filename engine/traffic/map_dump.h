#pragma once

#include <filesystem>
#include <vector>

#include "kernel/kernel.h"
#include "traffic/map_layout.h"

namespace bpftrim {

/// The entries in the output of `bpftool map dump -j`, or in what bpftool prints without `-j` for a map with BTF. Of
/// per-CPU values, the first that is not zero stands for all. The zero elements of an array are left out.
/// Throws InputError, in one line that starts with the file's name.
std::vector<MapEntry> read_map_dump(const std::filesystem::path& path, const MapLayout& map, const Btf& btf);

}  // namespace bpftrim
