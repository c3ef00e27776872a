#include "passes/fuse/run_maker.h"

#include <fmt/core.h>

#include <stdexcept>

#include "bpf/environment.h"
#include "bpf/loader_shapes.h"
#include "passes/fuse/leftover_spills.h"
#include "passes/fuse/shortcuts.h"
#include "passes/fuse/splicer.h"
#include "proof/splice/splice_checker.h"

namespace bpftrim {
namespace {

/// Glue takes the source line of the instruction before it.
MixedCode with_sources(const TailGraph& graph, const Splice& splice) {
  MixedCode mixed{splice.code};
  std::size_t function = splice.pieces.front().function;
  std::uint32_t origin = 0;
  for (std::size_t line = 0; line < splice.code.size(); ++line) {
    if (const auto& point = splice.points[line]) {
      function = splice.pieces[point->piece].function;
      origin = graph.function(function).code[point->at].origin;
    }
    mixed.code[line].origin = origin;
    mixed.sources.push_back(function);
  }
  return mixed;
}

MixedCode with_sources(const MixedCode& whole, const Shortened& shortened) {
  MixedCode mixed{shortened.code};
  Position old = 0;
  for (std::size_t line = 0; line < mixed.code.size(); ++line) {
    old = shortened.lines[line].value_or(old);
    Insn& insn = mixed.code[line];
    if (insn.ref != kNoRef) insn.ref = whole.code[old].ref;
    insn.origin = whole.code[old].origin;
    mixed.sources.push_back(whole.sources[old]);
  }
  return mixed;
}

/// What kept a kernel from deleting a member's spills may be gone. The optimizer rejoins the lines where it can.
MixedCode without_fast_calls(const TailGraph& graph, MixedCode mixed) {
  for (Position at = 0; at < mixed.code.size(); ++at) {
    const std::size_t function = mixed.sources[at];
    if (!fast_call_at(mixed.code, at, graph.function(function).environment)) continue;
    part_from_fills(mixed.code, at);
    mixed.sources.insert(mixed.sources.begin() + at, mixed.code.size() - mixed.sources.size(), function);
  }
  return mixed;
}

std::variant<Splice, std::string> propose_splice(const TailGraph& graph, const RunPlan& run, const Fusion& fusion,
                                                 bool has_spare) {
  auto proposal = make_splice(graph, run.goal, run.stages, has_spare);
  const auto* splice = std::get_if<Splice>(&proposal);
  if (splice == nullptr || !fusion.clears_spills) return proposal;
  const ClearedSlots cleared = leftover_spills(graph, *splice, typed_splice(graph, *splice));
  if (cleared.empty()) return proposal;
  return make_splice(graph, run.goal, run.stages, has_spare, cleared);
}

/// A shortcut may lead past the clearing of a slot that a later piece relies on.
bool meets_leftover_spills(const TypedCode& code, const Shortened& shortened) {
  const TypedCode shorter(shortened.code, code.shared_environment());
  return (code.stores_into_pointers() == 0 && shorter.stores_into_pointers() > 0) ||
         (code.stores_into_spills() == 0 && shorter.stores_into_spills() > 0);
}

CallAnchors anchors_in(const TailGraph& graph, const MixedCode& mixed) {
  CallAnchors anchors;
  const FlowGraph flow(mixed.code);
  for (Position at = 0; at < mixed.code.size(); ++at) {
    if (flow[flow.block_at(at)].rank) anchors.add(graph.calls().of(mixed.sources[at], mixed.code[at]));
  }
  return anchors;
}

/// Nothing unless it is proved, and has fewer slots, or fewer checks without the price of a spare place.
std::optional<Shortened> shortened(const TailGraph& graph, const Splice& splice, Solver& solver) {
  const TypedCode code = typed_splice(graph, splice);
  InputModel model(code, splice.spare, solver);
  Shortened result = propose_shortcuts(code, splice.spare, model);
  const bool gains = (result.checks_removed > 0 && !splice.spare) || slot_count(result.code) < slot_count(splice.code);
  if (!gains || result.needs_spare != splice.spare.has_value() || shortcut_problem(code, result, splice.spare, model))
    return std::nullopt;
  if (meets_leftover_spills(code, result)) return std::nullopt;
  const MixedCode whole = with_sources(graph, splice);
  if (!anchors_in(graph, with_sources(whole, result)).includes(anchors_in(graph, whole))) return std::nullopt;
  return result;
}

MadeRun proved(const TailGraph& graph, const RunPlan& run, const Splice& splice,
               const std::optional<Shortened>& shorter, Solver& solver) {
  if (const auto problem = splice_problem(graph, run.goal, splice, solver))
    throw std::logic_error(fmt::format("the splice of {} is not proved: {}", run.name, *problem));
  const MixedCode whole = with_sources(graph, splice);
  return {without_fast_calls(graph, shorter ? with_sources(whole, *shorter) : whole),
          shorter ? shorter->checks_removed : 0};
}

}  // namespace

TypedCode typed_splice(const TailGraph& graph, const Splice& splice) {
  auto environment = std::make_shared<Environment>(graph.typed(splice.pieces.front().function).environment());
  std::vector<Reference>& references = environment->references;
  references.clear();
  std::vector<RefId> shifts;
  bool may_hold_arena_pointer = false;
  for (const Piece& piece : splice.pieces) {
    shifts.push_back(references.size());
    const Environment& own = graph.typed(piece.function).environment();
    references.insert(references.end(), own.references.begin(), own.references.end());
    may_hold_arena_pointer |= has_arena_mark(own);
  }
  if (may_hold_arena_pointer) mark_arena(*environment);
  Code code = splice.code;
  for (std::size_t line = 0; line < code.size(); ++line) {
    if (code[line].ref != kNoRef) code[line].ref += shifts[splice.points[line].value().piece];
  }
  return {std::move(code), std::move(environment)};
}

std::variant<MadeRun, std::string> make_run(const TailGraph& graph, const RunPlan& run, const Fusion& fusion,
                                            Solver& solver) {
  const bool takes_shortcuts = !fusion.keeps_checks && std::ranges::count(fusion.plain_runs, run.name) == 0;
  if (takes_shortcuts) {
    const auto roomy = propose_splice(graph, run, fusion, true);
    const auto* splice = std::get_if<Splice>(&roomy);
    if (const auto shorter = splice != nullptr ? shortened(graph, *splice, solver) : std::nullopt)
      return proved(graph, run, *splice, shorter, solver);
  }
  const auto proposal = propose_splice(graph, run, fusion, false);
  if (const auto* obstacle = std::get_if<std::string>(&proposal)) return *obstacle;
  const auto& splice = std::get<Splice>(proposal);
  return proved(graph, run, splice, takes_shortcuts ? shortened(graph, splice, solver) : std::nullopt, solver);
}

}  // namespace bpftrim
