#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "elf/btf/btf.h"
#include "elf/file/elf_image.h"
#include "elf/object.h"

namespace bpftrim {

struct MapTable {
  /// In the order of the file.
  std::vector<MapDefinition> definitions;
  /// Indices into `definitions`, by section and offset.
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> by_place;
};

/// The maps of `.maps` and of the legacy sections. What a definition does not state is zero.
MapTable read_maps(const ElfImage& image, const Btf& btf);

}  // namespace bpftrim
