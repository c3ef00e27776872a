#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "elf/object.h"
#include "kernel/loader/job.h"
#include "kernel/setup.h"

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
  /// The calls of symbols that are neither the object's nor the kernel's. libbpf cannot link those.
  std::vector<Link> undefined_calls;
  std::set<std::size_t> maps;
};

/// Whether the object declares an undefined symbol as one that a loader takes from the kernel.
bool is_kernel_extern(const Object& object, const std::string& name);

/// Throws Refusal if the function refers to something that no loader could resolve.
Unit make_unit(const Object& object, std::size_t function);

/// Gives each of the unit's undefined calls its stub. Throws Refusal for one that the setup has none for.
Unit with_stubs(Unit unit, const Object& object, std::size_t function, const LoadSetup& setup);

/// Builds `Job::elf`: each of `programs` as a global function in a section of its own, and `subprograms` in `.text`.
/// That is the one arrangement that libbpf takes, whatever the object's was. Both list functions that are in `units`.
/// Also lists the job's kfuncs, and what its code needs of a kernel.
void add_code(Job& job, const Object& object, const std::map<std::size_t, Unit>& units,
              const std::vector<std::size_t>& programs, const std::set<std::size_t>& subprograms);

}  // namespace bpftrim
