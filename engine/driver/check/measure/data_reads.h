#pragma once

#include "elf/object.h"

namespace bpftrim {

/// How a program and its subprograms use the data sections.
struct DataReads {
  /// A section and an offset in it.
  using Place = std::pair<std::size_t, std::uint64_t>;

  /// Every address that the code takes.
  std::set<Place> addresses;
  /// Places that it loads, each with values that take its branches the one way or the other. This is a guess from
  /// reading the code top down, which may miss some and add others.
  std::map<Place, std::set<std::int64_t>> compared;
};

/// Requires a program that loads.
DataReads data_reads_of(const Object& object, std::size_t program);

}  // namespace bpftrim
