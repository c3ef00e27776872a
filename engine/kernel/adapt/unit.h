#pragma once

#include <cstdint>
#include <map>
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

/// Builds `Job::elf`: each of `programs` as a global function in a section of its own, and `subprograms` in `.text`.
/// That is the one arrangement that libbpf takes, whatever the object's was. Both list functions that are in `units`.
Bytes make_job_elf(const Object& object, const std::map<std::size_t, Unit>& units,
                   const std::vector<std::size_t>& programs, const std::set<std::size_t>& subprograms);

}  // namespace bpftrim
