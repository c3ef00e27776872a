#include <fmt/core.h>

#include <algorithm>

#include "passes/fuse/plan.h"
#include "passes/fuse/shortcuts.h"

namespace bpftrim {
namespace {

/// A program starts with a fresh frame, and a piece with whatever the pieces before it have left there. Without
/// CAP_PERFMON, a verifier refuses a store of fewer than 8 bytes into a spilled pointer, and an old one also into a
/// spilled number. So the glue clears such slots before it enters the piece.
/// There are none to clear if the pieces need CAP_PERFMON anyway.
ClearedSlots leftover_spills(const TailGraph& graph, const Splice& splice) {
  const TypedCode code = typed_splice(graph, splice);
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

std::variant<Splice, std::string> propose_splice(const TailGraph& graph, const RunPlan& run, const Fusion& fusion,
                                                 bool has_spare) {
  auto proposal = make_splice(graph, run, has_spare);
  const auto* splice = std::get_if<Splice>(&proposal);
  if (splice == nullptr || !fusion.clears_spills) return proposal;
  const ClearedSlots cleared = leftover_spills(graph, *splice);
  if (cleared.empty()) return proposal;
  return make_splice(graph, run, has_spare, cleared);
}

/// A shortcut may lead past the clearing of a slot that a later piece relies on.
bool meets_leftover_spills(const TypedCode& code, const Shortened& shortened) {
  const TypedCode shorter(shortened.code, code.shared_environment());
  return (code.stores_into_pointers() == 0 && shorter.stores_into_pointers() > 0) ||
         (code.stores_into_spills() == 0 && shorter.stores_into_spills() > 0);
}

ProvedRun prove_run(const TailGraph& graph, const RunPlan& run, const Splice& splice, Solver& solver) {
  try {
    return check_splice(graph, run.goal, splice, solver);
  } catch (const Refused& refusal) {
    throw Refused(fmt::format("internal error, please report it: the splice of {} is not proved: {}", run.goal.name,
                              refusal.what()));
  }
}

/// Nothing unless it is proved, and has fewer slots, or fewer checks without the price of a spare place.
std::optional<MadeRun> with_shortcuts(const TailGraph& graph, const RunPlan& run, const Splice& splice,
                                      Solver& solver) {
  const TypedCode code = typed_splice(graph, splice);
  const Shortened result = propose_shortcuts(code, splice.spare, solver);
  const bool gains = (result.checks_removed > 0 && !splice.spare) || slot_count(result.code) < slot_count(splice.code);
  if (!gains || result.needs_spare != splice.spare.has_value()) return std::nullopt;
  const ProvedRun whole = prove_run(graph, run, splice, solver);
  try {
    MadeRun made{check_shortcuts(whole, result, solver), result.checks_removed};
    return meets_leftover_spills(code, result) ? std::nullopt : std::optional(std::move(made));
  } catch (const Refused&) {
    return std::nullopt;
  }
}

}  // namespace

std::variant<MadeRun, std::string> make_run(const FusionGoal& goal, const RunPlan& run, Solver& solver) {
  const TailGraph& graph = goal.graph();
  const Fusion& fusion = goal.fusion();
  const bool takes_shortcuts = !fusion.keeps_checks && std::ranges::count(fusion.plain_runs, run.goal.name) == 0;
  if (takes_shortcuts) {
    const auto roomy = propose_splice(graph, run, fusion, true);
    const auto* splice = std::get_if<Splice>(&roomy);
    if (auto made = splice != nullptr ? with_shortcuts(graph, run, *splice, solver) : std::nullopt)
      return std::move(*made);
  }
  const auto proposal = propose_splice(graph, run, fusion, false);
  if (const auto* obstacle = std::get_if<std::string>(&proposal)) return *obstacle;
  const auto& splice = std::get<Splice>(proposal);
  if (auto made = takes_shortcuts ? with_shortcuts(graph, run, splice, solver) : std::nullopt) return std::move(*made);
  return MadeRun{prove_run(graph, run, splice, solver)};
}

}  // namespace bpftrim
