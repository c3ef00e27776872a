#include "passes/fuse/leftover_spills.h"

#include <algorithm>

namespace bpftrim {

ClearedSlots leftover_spills(const TailGraph& graph, const Splice& splice, const TypedCode& code) {
  const auto no_piece_has = [&](int (TypedCode::*count)() const) {
    return std::ranges::all_of(splice.pieces,
                               [&](const Piece& piece) { return (graph.typed(piece.function).*count)() == 0; });
  };
  // Tracing programs need the capability in any case.
  if (code.environment().hook == Hook::Numbers || !no_piece_has(&TypedCode::stores_into_pointers)) return {};
  const bool numbers_matter = no_piece_has(&TypedCode::stores_into_spills);
  ClearedSlots cleared;
  for (Position line = 0; line < splice.code.size(); ++line) {
    const std::optional<PiecePoint>& point = splice.points[line];
    const Footprint& footprint = code.footprint(line);
    if (!point || code[line].op != Op::Store || code[line].size == 8 || footprint.space != Space::Stack) continue;
    const int slot = footprint.place().begin / 8;
    const TypeState types = code.types_at(line);
    if ((types.spilled >> slot & 1) != 0 && (numbers_matter || types.slots[slot].may_be(kind::kPointers)))
      cleared[point->piece].insert(slot * 8 - kStackSize + splice.frame_shift);
  }
  return cleared;
}

}  // namespace bpftrim
