#pragma once

#include <cstddef>
#include <filesystem>

namespace bpftrim {

/// How many names two paths share at their ends.
inline std::ptrdiff_t shared_ending(std::filesystem::path a, std::filesystem::path b) {
  std::ptrdiff_t count = 0;
  for (; a.has_filename() && a.filename() == b.filename(); ++count) {
    a = a.parent_path();
    b = b.parent_path();
  }
  return count;
}

}  // namespace bpftrim
