#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bpf/flow.h"

// A step changes a few lines of a function, and every analysis of the new version can keep most of what it found for
// the old one. The unit that is kept or redone is a segment: a basic block, or a part of a long one.

namespace bpftrim {

using SegmentId = std::uint32_t;
constexpr SegmentId kNoSegment = ~SegmentId{0};

/// For each line of a version, its position in the version before. A number past the end of that one is a new line.
using LineSources = std::span<const std::uint32_t>;

struct Segment {
  Position begin = 0;
  Position end = 0;
  BlockId block = 0;
  /// The segment of the version before that has the same lines, but for the names of labels.
  SegmentId earlier = kNoSegment;
  /// No other segment of this version has it, and it stays for as long as the lines do.
  std::uint32_t name = 0;
};

/// The segments of a function, in layout order.
class Segments {
 public:
  explicit Segments(const FlowGraph& graph);
  /// Keeps each of the `earlier` segments whose lines still stand together.
  Segments(const FlowGraph& graph, const Segments& earlier, LineSources sources);

  [[nodiscard]] SegmentId size() const { return segments_.size(); }
  [[nodiscard]] const Segment& operator[](SegmentId id) const { return segments_[id]; }
  [[nodiscard]] SegmentId at(Position position) const { return at_[position]; }
  [[nodiscard]] SegmentId first_of(const Block& block) const { return at_[block.begin]; }
  [[nodiscard]] SegmentId last_of(const Block& block) const { return at_[block.end - 1]; }

 private:
  void add(const Segment& segment);
  void add_new(Position begin, Position end, BlockId block);
  [[nodiscard]] SegmentId starting_with(LineSources sources) const;

  std::vector<Segment> segments_;
  std::vector<SegmentId> at_;
  std::uint32_t names_ = 0;
};

/// For each segment, the result that an analysis had for the same lines in the version before, or else an empty one.
template <class Result>
std::vector<Result> carried_over(const Segments& segments, const std::vector<Result>& earlier) {
  std::vector<Result> results;
  results.reserve(segments.size());
  for (SegmentId id = 0; id < segments.size(); ++id)
    results.push_back(segments[id].earlier < earlier.size() ? earlier[segments[id].earlier] : Result{});
  return results;
}

}  // namespace bpftrim
