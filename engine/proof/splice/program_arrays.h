#pragma once

#include <map>
#include <string>
#include <vector>

#include "elf/object.h"
#include "proof/splice/fusion.h"
#include "support/error.h"

namespace bpftrim {

/// What a program array holds while programs run.
struct ProgramArray {
  std::string name;
  /// Indices from here on are out of range.
  std::uint32_t size = 0;
  /// Functions of the object, by slot. A replaceable slot may have one to begin with.
  std::map<std::uint32_t, std::size_t> programs;
  /// If no program of the array is known, its application fills it, and this covers all of it.
  std::vector<ReplaceableSlots> replaceable;
  /// Whether the slots that are neither filled nor in `replaceable` are empty. If not, they may hold any program.
  bool has_empty_slots = false;

  /// Whether the slot, or some slot, may hold any program.
  [[nodiscard]] bool is_open(std::uint32_t index) const;
  [[nodiscard]] bool has_open_slot() const;
  /// Whether it is one of `replaceable`.
  [[nodiscard]] bool is_replaceable(std::uint32_t index) const;
  /// Makes the array so large that it has the slot.
  void extend_to(std::uint32_t index);
};

/// The arrays as the object declares them: by initializers, iproute2's section names, or Cilium's tags.
std::vector<ProgramArray> declared_arrays(const Object& object);

/// The same, with what the fusion says of their slots. Throws InputError for a map, slot or program that is not there.
std::vector<ProgramArray> program_arrays(const Object& object, const Fusion& fusion);

/// Throws InputError, listing the programs that there are, unless one has this name, or is alone in such a section.
std::size_t program_named(const Object& object, const std::string& name);

/// Runs `work`, and puts `subject` before the message of an InputError that it throws.
template <class Work>
void with_subject(const std::string& subject, Work work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(subject + ": " + error.what());
  }
}

}  // namespace bpftrim
