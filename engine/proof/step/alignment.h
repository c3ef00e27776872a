#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "proof/step/step.h"

namespace bpftrim {

/// An instruction, or the mark of a cut.
struct Line {
  const Insn* insn = nullptr;
  /// Whether an edit removes or adds it.
  bool is_changed = false;
  /// For a mark: the cut's position in the old code.
  Position cut = 0;
};

/// Code with the marks of the cuts between its instructions.
struct Listing {
  std::vector<Line> lines;
  std::unordered_map<Label, std::size_t> labels;
  std::unordered_map<Position, std::size_t> marks;
};

/// The old and the new code, with the same cuts marked in both. It points into the code and the step.
struct Alignment {
  Listing before;
  Listing after;

  /// Requires edits that are in order and within the code. A cut inside an edit is no cut.
  Alignment(CodeView code, const FlowGraph& graph, const Step& step);

  /// The cuts that follow `cut`, if no edit lies on the way to them and the way has no loop.
  [[nodiscard]] std::optional<std::vector<Position>> unchanged_successors(Position cut) const;
};

}  // namespace bpftrim
