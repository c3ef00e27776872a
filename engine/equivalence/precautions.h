#pragma once

#include <set>

#include "equivalence/equivalence.h"

namespace bpftrim {

/// Where the two builds themselves show that an assumption of the proof may fail. There the proof does without it.
struct Precautions {
  /// A function and the slot of one of its instructions.
  using Site = std::pair<std::size_t, std::uint32_t>;

  /// The immediates that an application may find in a move, and patch.
  std::set<std::uint64_t> placeholders;
  /// By static function: the arguments that it ignores and that are set all the same, which can only be for a tracer.
  std::map<std::string, RegSet> traced_arguments;
  /// By call in the old build and register: the distances from a key or a value of the bytes that are stored behind it
  /// and that nothing reads. They reach the map if the application makes it wider.
  std::map<std::pair<Site, Reg>, std::vector<std::uint64_t>> overhangs;
  /// All those distances, by map and register.
  std::map<std::pair<std::string, Reg>, std::set<std::uint64_t>> overhangs_of_maps;
  /// The atomic operations whose result is used, of which locks are made. Those of the old build come first.
  std::array<std::set<Site>, 2> fetches;
  /// The sections of the object's other programs that may be attached to the kernel's functions and tracepoints.
  std::set<std::string> tracers;
  /// Whether the old build masks the count of a shift, which only a JIT that does not do so itself has a use for.
  bool masks_shifts = false;

  static Precautions of(const TwinPrograms& pair);

  /// Whether one of the tracers names this helper, or a function that does its work for some type of map.
  [[nodiscard]] bool traces(const std::string& helper) const;
};

}  // namespace bpftrim
