#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proof/splice/input_model.h"

// Members that parse one packet make the same checks. Once a check has been made, its repeats are decided: a packet
// that failed it goes straight to where the later members would send it, and for the others the repeats vanish.

namespace bpftrim {

/// A function without its decided checks.
struct Shortened {
  Code code;
  /// For each line, the line of the old code that it stands for. The others are labels, jumps, and stores of the
  /// packet's start into the spare place.
  std::vector<std::optional<Position>> lines;
  /// How many branches on the packet or the context are gone.
  int checks_removed = 0;
  /// Whether that took the spare place. A verifier knows how much of a packet may be read only of the pointers that
  /// were there when it was checked, so later members get the first one's.
  bool needs_spare = false;
};

/// Nothing here is trusted.
Shortened propose_shortcuts(const TypedCode& code, std::optional<Place> spare, InputModel& model);

/// Why the new code is not shown to behave as the old, if it is not.
std::optional<std::string> shortcut_problem(const TypedCode& code, const Shortened& shortened,
                                            std::optional<Place> spare, InputModel& model);

}  // namespace bpftrim
