#pragma once

#include <memory>
#include <vector>

#include "passes/step_acceptor.h"

namespace bpftrim {

constexpr std::size_t kMaxWindowLength = 40;

/// A few instructions of one block, to be searched on their own. They need not be neighbours: those between them are
/// moved ahead, into `prefix`. The body is made of arithmetic and plain accesses, and may end in a branch.
struct Window {
  std::shared_ptr<const View> view;
  /// Where the body's instructions stand, in order.
  std::vector<Position> members;
  Code prefix;
  Code body;
  /// What is true after the prefix.
  Evaluator start;
  Live live_out;

  [[nodiscard]] Change replaced_by(CodeView candidate) const;
};

/// Cuts out the windows that end in one segment.
class WindowCutter {
 public:
  WindowCutter(std::shared_ptr<const View> view, SegmentId segment, const Rules& rules);

  [[nodiscard]] bool covers(const View& view, Position at) const {
    return &view == view_.get() && view.typed().segments().at(at) == segment_;
  }

  /// An instruction with the nearest of those that only it depends on, and a store with the stores that fill a wider
  /// word with it. The largest come first.
  [[nodiscard]] std::vector<std::vector<Position>> slices_at(Position root) const;
  /// The up to `length` neighbours that end at `last`.
  [[nodiscard]] std::vector<Position> run_at(Position last, std::size_t length) const;
  /// The longer windows that end at `last`, for which enumeration is too slow. Slices follow the data, and runs of
  /// neighbours catch what several results have in common.
  [[nodiscard]] std::set<std::vector<Position>> long_windows_at(Position last) const;
  [[nodiscard]] Window window(std::vector<Position> members) const;

 private:
  struct Line {
    bool may_be_member = false;
    Space space = Space::None;
    /// The address, as in `Value`, and what is known of its alignment.
    std::uint64_t id = 0;
    std::uint64_t address = 0;
    KnownBits offset;
  };

  [[nodiscard]] const Line& line(Position at) const { return lines_[at - first_]; }
  [[nodiscard]] bool may_pass(Position moved, Position passed) const;
  /// `roots`, which descend, and their feeders, also descending. Empty if the roots cannot be brought together.
  [[nodiscard]] std::vector<Position> gather(const std::vector<Position>& roots) const;
  [[nodiscard]] std::vector<Position> stores_filling(Position root, int size) const;

  std::shared_ptr<const View> view_;
  Rules rules_;
  SegmentId segment_;
  Position first_;
  std::vector<Line> lines_;
  /// One for every `kStride` lines.
  std::vector<Evaluator> starts_;
};

}  // namespace bpftrim
