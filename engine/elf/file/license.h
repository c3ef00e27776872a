#pragma once

#include <algorithm>

#include "elf/file/elf_image.h"

namespace bpftrim {

/// Empty if the object states none.
inline std::string license_of(const ElfImage& image) {
  const auto section = image.find_section("license");
  if (!section) return "";
  const Bytes& text = image.sections[*section].data;
  return {text.begin(), std::ranges::find(text, 0)};
}

}  // namespace bpftrim
