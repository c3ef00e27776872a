#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "proof/step/step.h"

namespace bpftrim {

/// An instruction, or the mark of a cut.
struct Line {
  const Insn* insn = nullptr;
  /// For an instruction, its number as in `Revision::sources`. For a mark, the cut's position in the old code.
  Position number = 0;
  /// Whether an edit removes or adds it.
  bool is_changed = false;
};

/// The old and the new code of a step, with the same cuts marked in both. It builds neither, and reads lines as they
/// are asked for. It points into the code, its graph and the step.
class Alignment {
 public:
  enum class Side : std::uint8_t { Old, New };

  /// A point between two lines of one side.
  struct Cursor {
    Side side = Side::Old;
    Position at = 0;
    bool is_past_mark = false;
    /// On the new side: the next edit, and how many of its lines have been read.
    std::size_t edit = 0;
    std::size_t added = 0;
  };

  /// Requires edits that are in order and within the code.
  Alignment(CodeView code, const FlowGraph& graph, const Step& step);

  /// A cut inside an edit is no cut.
  [[nodiscard]] bool is_cut(Position at) const;
  /// Whether an edit removes one of these lines, or adds any before one of them.
  [[nodiscard]] bool is_edited(Position begin, Position end) const;
  /// No path is longer unless it has a loop.
  [[nodiscard]] std::size_t line_count() const { return code_.size() + first_added_.back() + 1; }

  [[nodiscard]] Cursor after_cut(Side side, Position cut) const;
  [[nodiscard]] Cursor at_label(Side side, Label label) const;
  Line read(Cursor& cursor) const;

 private:
  [[nodiscard]] std::size_t first_edit_from(Position at) const;
  [[nodiscard]] bool is_removed(Position at) const;

  CodeView code_;
  const FlowGraph& graph_;
  const Step& step_;
  /// For each edit, and for the end: how many lines the edits before it add.
  std::vector<std::size_t> first_added_;
  std::vector<std::pair<Label, Cursor>> added_labels_;
};

}  // namespace bpftrim
