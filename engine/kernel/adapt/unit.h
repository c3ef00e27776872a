#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "elf/object.h"

namespace bpftrim {

/// A function, detached from its file. Maps and variables are named by their index in `map_specs`. What is left for
/// libbpf is listed, with offsets in bytes from the function's start.
struct Unit {
  struct Link {
    std::uint64_t offset = 0;
    /// An index of the object's functions, or of its symbols.
    std::size_t target = 0;
  };

  Bytes code;
  std::vector<Link> functions;
  std::vector<Link> externs;
  std::set<std::size_t> maps;
};

/// Throws Refusal if the function refers to something that no loader could resolve.
Unit make_unit(const Object& object, std::size_t function);

}  // namespace bpftrim
