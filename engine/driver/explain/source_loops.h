#pragma once

#include <vector>

#include "driver/explain/source_index.h"

namespace bpftrim {

struct SourceLoop {
  /// The slot at which each pass starts.
  std::uint32_t head = 0;
  /// Those of all its instructions, in order.
  std::vector<std::uint32_t> slots;
  /// Its `for` or `while`, or else the jump that closes it.
  SourcePlace place;
};

/// The natural loops of a function, the inner ones first. A loop that the compiler has unrolled is none.
std::vector<SourceLoop> source_loops(const SourceIndex& index, std::size_t function);

}  // namespace bpftrim
