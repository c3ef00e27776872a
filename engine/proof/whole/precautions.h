#pragma once

#include <exception>
#include <set>

#include "proof/whole/equivalence.h"

namespace bpftrim {

/// Where the two builds themselves show that an assumption of the proof may fail. There the proof does without it.
struct Precautions {
  /// A function and the slot of one of its instructions.
  using Site = std::pair<std::size_t, std::uint32_t>;

  /// The words that an application may find in an immediate, and patch.
  std::set<std::uint32_t> placeholders;
  /// By static function: the arguments that it ignores and that are set all the same, which can only be for a tracer.
  std::map<std::string, RegSet> traced_arguments;
  /// Those of both builds.
  ResizedMaps resized_maps;
  /// The atomic operations whose result is used, of which locks are made. Those of the old build come first.
  std::array<std::set<Site>, 2> fetches;
  /// The sections of the object's other programs that may be attached to the kernel's functions and tracepoints.
  std::set<std::string> tracers;
  /// Whether the old build masks the count of a shift, which only a JIT that does not do so itself has a use for.
  bool masks_shifts = false;
  /// Whether either program may read the call stack, which has an entry for each function that is running.
  bool reads_call_stack = false;

  static Precautions of(const TwinPrograms& pair);

  /// Whether one of the tracers names this helper, or a function that does its work for some type of map.
  [[nodiscard]] bool traces(const std::string& helper) const;
};

/// What any function of the build shows without being run.
ResizedMaps resized_maps_of(const Build& build);

/// Thrown by a run that finds a resized map which the precautions lack. Both runs must then start again.
struct ResizedMapFound : std::exception {
  explicit ResizedMapFound(ResizedMaps found) : maps(std::move(found)) {}
  ResizedMaps maps;
};

/// Why a kernel or a loader may treat two programs differently, although they are equal by the ISA, if it may.
std::optional<std::string> rewriting_doubt(const TwinPrograms& pair);

}  // namespace bpftrim
