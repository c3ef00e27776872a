#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "passes/view.h"
#include "proof/step/step.h"

// A step counts lines from the start of the function, so every other step moves them. A patch is a step that names its
// lines by the compiled instructions that they descend from. It fits any version that still has those lines: that of
// another thread, of an equal function, or of the next build. Rewrite files hold patches.

namespace bpftrim {

/// The `nth` of the instructions whose origin is `slot`, or the label before it.
struct LineName {
  /// Stands for the end of the function, and for the labels that a step adds, which `nth` counts.
  static constexpr std::uint32_t kNoSlot = (1U << 22) - 1;
  static constexpr std::uint32_t kMaxNth = (1U << 9) - 1;

  std::uint32_t slot = 0;
  std::uint32_t nth = 0;
  bool is_label = false;

  /// As one number, which can stand wherever a step has a position or a label. Names sort as compiled code does.
  [[nodiscard]] std::uint32_t packed() const { return slot << 10 | nth << 1 | (is_label ? 0 : 1); }
  static LineName of(Position packed) {
    return {static_cast<std::uint32_t>(packed >> 10 & kNoSlot), static_cast<std::uint32_t>(packed >> 1 & kMaxNth),
            packed % 2 == 0};
  }
};

/// The names of the lines of one version. It points into the code.
class LineIndex {
 public:
  explicit LineIndex(CodeView code);

  [[nodiscard]] CodeView code() const { return code_; }
  /// Nothing if there are too many lines to tell apart.
  [[nodiscard]] std::optional<LineName> name_of(Position at) const;
  [[nodiscard]] std::optional<Position> find(LineName name) const;
  /// One that no line has, and that no compiled line had.
  [[nodiscard]] Label unused_label() const { return unused_label_; }

 private:
  CodeView code_;
  /// The first instruction of each origin, and the next with the same origin after each instruction.
  std::vector<std::uint32_t> first_;
  std::vector<std::uint32_t> next_;
  Label unused_label_ = 0;
};

/// One register takes the place of another in some instructions.
struct Renaming {
  Reg from = 0;
  Reg to = 0;
  std::vector<Position> lines;
  bool operator==(const Renaming&) const = default;
};

/// Each position and each label in it is a packed `LineName`.
struct Patch {
  struct Hunk {
    Position at = 0;
    Code removed;
    Code added;
    bool operator==(const Hunk&) const = default;
  };

  std::string name;
  std::vector<Hunk> hunks;
  std::vector<Renaming> renamings;
  std::optional<BlockMove> move;
  /// Only the cuts at which the certificate is not the implied one.
  Certificate cuts;
  /// It is of use only with the next patch.
  bool is_preparation = false;
  /// Rewrite files before version 5 have the positions and labels of the step itself, and its whole certificate.
  bool is_positional = false;

  bool operator==(const Patch&) const = default;

  /// Of a step that the checker has accepted for `view`. Nothing if a line of it has no name.
  static std::optional<Patch> of(const View& view, const Step& step);

  /// Its edits or its move, if the version has the lines that it names and removes.
  [[nodiscard]] std::optional<Step> edits_for(const LineIndex& index) const;
  /// The same with the certificate.
  [[nodiscard]] std::optional<Step> step_for(const View& view, const LineIndex& index) const;
  /// Replaces the slot in every name.
  void renumber(const std::function<std::uint32_t(std::uint32_t)>& slot_for);
};

}  // namespace bpftrim
