#include "bpf/segments.h"

#include <algorithm>

namespace bpftrim {
namespace {

constexpr std::size_t kMaxSegmentLines = 32;

}  // namespace

Segments::Segments(const FlowGraph& graph) : at_(graph.blocks().back().end) {
  for (BlockId id = 0; id < graph.blocks().size(); ++id) add_new(graph[id].begin, graph[id].end, id);
}

Segments::Segments(const FlowGraph& graph, const Segments& earlier, LineSources sources)
    : at_(sources.size()), names_(earlier.names_) {
  segments_.reserve(earlier.segments_.size() + 4);
  for (BlockId id = 0; id < graph.blocks().size(); ++id) {
    const Block& block = graph[id];
    Position placed = block.begin;
    for (Position at = block.begin; at < block.end;) {
      const SegmentId kept = earlier.starting_with(sources.subspan(at, block.end - at));
      if (kept == kNoSegment) {
        ++at;
        continue;
      }
      add_new(placed, at, id);
      placed = at + earlier[kept].end - earlier[kept].begin;
      add({at, placed, id, kept, earlier[kept].name});
      at = placed;
    }
    add_new(placed, block.end, id);
  }
}

SegmentId Segments::starting_with(LineSources sources) const {
  if (sources.front() >= at_.size()) return kNoSegment;
  const SegmentId id = at_[sources.front()];
  const Segment& segment = segments_[id];
  if (segment.end - segment.begin > sources.size()) return kNoSegment;
  for (Position at = segment.begin; at < segment.end; ++at) {
    if (sources[at - segment.begin] != at) return kNoSegment;
  }
  return id;
}

void Segments::add(const Segment& segment) {
  std::fill(at_.begin() + segment.begin, at_.begin() + segment.end, size());
  segments_.push_back(segment);
}

void Segments::add_new(Position begin, Position end, BlockId block) {
  for (std::size_t parts = (end - begin + kMaxSegmentLines - 1) / kMaxSegmentLines; parts > 0; --parts) {
    const Position next = begin + (end - begin) / parts;
    add({begin, next, block, kNoSegment, names_++});
    begin = next;
  }
}

}  // namespace bpftrim
