#pragma once

// Cilium's loader predicts branches on its configuration, and leaves out the maps and the tail-called programs that
// only dead code names. It follows the control flow and nothing else. So where two places share their code, what one of
// them leads to may come to life with the other, although no run gets there.

#include <array>
#include <optional>
#include <vector>

#include "bpf/loader_shapes.h"

namespace bpftrim {

/// How a branch compares a global with a constant.
struct Prediction {
  std::int64_t mask = -1;
  Cond cond = Cond::Eq;
  std::uint8_t size = 8;
  std::int64_t operand = 0;

  auto operator<=>(const Prediction&) const = default;
};

/// A static tail call or a branch on a global.
struct ShapeSite {
  LoaderShape shape;
  /// The load of the address, the line that gives the slot or the value, and the call or the branch.
  std::array<Position, 3> lines{};
  /// For a branch that the loader surely predicts.
  std::optional<Prediction> prediction;

  /// What a site must have in common with one that stands for it.
  [[nodiscard]] std::pair<LoaderShape, bool> form() const { return {shape, prediction.has_value()}; }
};

/// The site that ends at a line, if any.
std::optional<ShapeSite> shape_site_at(CodeView code, Position at, const Environment& environment);
/// In the order of their last lines.
std::vector<ShapeSite> shape_sites(CodeView code, const Environment& environment);

/// Whether both versions leave the same maps, functions and slots of tail calls alive, however each prediction comes
/// out. False if there are too many predictions to tell.
bool are_pruned_alike(const TypedCode& before, const TypedCode& after);

}  // namespace bpftrim
