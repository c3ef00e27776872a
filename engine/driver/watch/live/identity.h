#pragma once

#include "driver/input.h"
#include "driver/watch/live/live_program.h"

namespace bpftrim {

/// Whether a live program is one of an object's, as far as the kernel tells.
struct ProgramIdentity {
  /// Empty if it is.
  std::string difference;
  /// The maps that it runs on.
  LiveMaps maps;
  /// The copy that was loaded to compare, whose id may outlive it for a moment.
  std::uint32_t copy_id = 0;
};

/// Loads the object's program on the live one's maps, and compares the tags.
ProgramIdentity identify(const Input& input, std::size_t program, const LiveProgram& live);

/// The variables of those `.rodata` maps that nothing can write any more.
std::map<std::string, Bytes> live_constants(const Object& object, const LiveMaps& maps);

}  // namespace bpftrim
