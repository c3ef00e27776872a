#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "elf/contents.h"

namespace bpftrim {

/// A function as it will be written, before its place is known.
struct Body {
  struct Patch {
    std::uint32_t slot = 0;
    /// The compiled instruction whose relocation, record or callee this one takes over.
    const Site* site = nullptr;
  };
  struct Record {
    std::uint32_t slot = 0;
    const ExtRecord* record = nullptr;
  };

  Bytes bytes;
  /// Each is sorted by slot.
  std::vector<Patch> patches;
  std::vector<Record> function_records;
  std::vector<Record> line_records;
  /// The first new slot for each compiled slot that has one. Empty if the function is as compiled.
  std::map<std::uint32_t, std::uint32_t> moved_slots;

  /// Where a label goes that stood `offset` bytes into the compiled function. If its instruction is gone, that is the
  /// next one that is left, or else the last.
  [[nodiscard]] std::uint64_t moved_offset(std::uint64_t offset) const;
};

Body compiled_body(const Object::Contents& contents, std::size_t function);

/// Throws std::invalid_argument if `mixed` cannot take the function's place.
Body new_body(const Object::Contents& contents, std::size_t function, const MixedCode& mixed);

}  // namespace bpftrim
