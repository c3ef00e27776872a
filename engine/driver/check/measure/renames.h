#pragma once

#include "driver/check/measure/measurement.h"

namespace bpftrim {

/// A program, by its position in a list of objects.
struct ProgramAt {
  std::size_t object = 0;
  std::size_t program = 0;
  auto operator<=>(const ProgramAt&) const = default;
};

/// What the base has and this run was not given, although the build still has it. None of it was renamed or removed.
struct LeftOut {
  std::set<std::size_t> objects;
  std::set<ProgramAt> programs;
};

/// What the objects and programs of a build were in its base. Those that are new have no entry.
struct BasePairing {
  std::map<std::size_t, std::size_t> objects;
  std::map<ProgramAt, ProgramAt> programs;
  LeftOut left_out;
};

/// Extends `namesakes`, the objects that are paired by their paths, to all programs and to the objects that were
/// renamed. It needs no loads.
BasePairing pair_programs(const std::vector<MeasuredObject>& head, const std::vector<MeasuredObject>& base,
                          const std::map<std::size_t, std::size_t>& namesakes);

/// The slots that one of a program's lines took in its base, where it and its source file may have had other names.
int slots_in_base(const MeasuredProgram& program, const std::string& key, const MeasuredProgram& base);

}  // namespace bpftrim
