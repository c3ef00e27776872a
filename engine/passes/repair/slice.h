#pragma once

#include <map>
#include <vector>

#include "passes/repair/insertion.h"

namespace bpftrim {

/// A register at a spot.
struct Holding {
  Spot spot;
  Reg reg = 0;
};

/// A backward slice: the lines that compute some registers, through copies, arithmetic and spills.
class Slice {
 public:
  explicit Slice(const View& view) : view_(view) {}

  /// Adds what these registers hold before a line.
  void add(Position at, RegSet registers);

  /// The nearest come first.
  [[nodiscard]] const std::vector<Position>& lines() const { return lines_; }
  /// The registers in which the slice enters a loop.
  [[nodiscard]] std::vector<Holding> loop_entries() const;

 private:
  const View& view_;
  /// What is needed before each line.
  std::map<Position, Places> needs_;
  std::vector<Position> lines_;
};

/// Turns the places that are needed after a line into those before it, and says whether the line writes any.
bool trace_back(Places& places, const Insn& insn, const Footprint& footprint);

bool is_loop_head(const FlowGraph& graph, BlockId id);

/// Whether a line adds a register to what may be a pointer, or subtracts one from it.
bool adds_to_pointer(const View& view, Position at);

}  // namespace bpftrim
