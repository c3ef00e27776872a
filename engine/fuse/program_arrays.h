#pragma once

#include <map>
#include <string>
#include <vector>

#include "fuse/fusion.h"
#include "object/object.h"

namespace bpftrim {

/// What a program array holds while programs run. Slots that are neither filled nor replaceable are empty.
struct ProgramArray {
  std::string name;
  /// Indices from here on are out of range.
  std::uint32_t size = 0;
  /// Functions of the object, by slot. A replaceable slot may have one to begin with.
  std::map<std::uint32_t, std::size_t> programs;
  /// If no program of the array is known, its application fills it, and this covers all of it.
  std::vector<ReplaceableSlots> replaceable;

  [[nodiscard]] bool is_replaceable(std::uint32_t index) const;
};

/// The arrays as the object declares them: by initializers, iproute2's section names, or Cilium's tags.
std::vector<ProgramArray> declared_arrays(const Object& object);

/// The same, with what the fusion says of their slots. Throws InputError for a map, slot or program that is not there.
std::vector<ProgramArray> program_arrays(const Object& object, const Fusion& fusion);

/// Throws InputError, listing the programs that there are, unless one has this name, or is alone in such a section.
std::size_t program_named(const Object& object, const std::string& name);

}  // namespace bpftrim
