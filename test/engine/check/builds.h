#pragma once

#include <fmt/core.h>

#include "elf/toolchain.h"

namespace bpftrim {

/// `fixtures/gated.c` as "old/gated.o" or "new/gated.o" in the scratch folder.
inline std::filesystem::path gated_object(const std::string& build) {
  std::filesystem::path path = scratch_file(build + "/gated.o");
  if (std::filesystem::create_directories(path.parent_path())) {
    run(fmt::format("{} -target bpf -O2 -g {} -c '{}/test/engine/check/fixtures/gated.c' -o '{}'", kClang,
                    build == "new" ? "-DGROWN" : "", BPFTRIM_SOURCE_DIR, path.string()));
  }
  return path;
}

}  // namespace bpftrim
