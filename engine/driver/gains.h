#pragma once

#include <map>
#include <string>
#include <vector>

#include "elf/object.h"
#include "passes/function_history.h"

namespace bpftrim {

/// What the steps of one kind have saved on one source line.
struct Gain {
  /// Its line is 0, and its file and the cause are empty, in the one entry for all code without line information.
  SourceLine source;
  /// The name of a step.
  std::string cause;
  /// Negative where steps have spent slots on speed.
  int slots = 0;
  /// How many separate runs of compiled instructions it sums, such as the uses of a macro or an inlined function.
  int places = 0;
};

/// By the index of each function in its object.
using Histories = std::map<std::size_t, const FunctionHistory*>;

/// The gains of some functions, the greatest first. They add up to exactly the slots that the steps save.
std::vector<Gain> gains_of(const Object& object, const Histories& histories);

/// The gains on one source line, whatever their cause.
struct LineGain {
  SourceLine source;
  int slots = 0;
  /// With the slots of each, the most first.
  std::vector<std::pair<std::string, int>> causes;
};

/// Of the lines that have gained, the `count` that gained most. `gains` may be of several objects.
std::vector<LineGain> dearest_lines(const std::vector<Gain>& gains, std::size_t count);

}  // namespace bpftrim
