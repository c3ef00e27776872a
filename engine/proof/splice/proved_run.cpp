// From a proved splice to the bytes of an object.
//
// The proofs take a call and the spills around it for what they say. But a kernel deletes the spills around a "fast
// call" unless something else in the function uses their slots, and fusing may remove that use. So the token gets a
// jump to the next line behind each such call, which hides the shape from the kernel. That jump has a fresh label,
// and reads and writes nothing, so the code still behaves as it was proved to. The optimizer removes it where it can.

#include <algorithm>

#include "bpf/environment.h"
#include "bpf/loader_shapes.h"
#include "proof/checking.h"
#include "proof/splice/checker.h"
#include "proof/splice/guard.h"

namespace bpftrim {
namespace {

/// A chain's runs become new programs, after the last function in the section of its model. Its members go, except
/// those that a program array holds, and those that it is to stand in front of.
Bytes write_chain(const FusionGoal& goal, const std::vector<ProvedRun>& runs) {
  const std::vector<SpliceGoal>& wanted = goal.chain_runs();
  Object object = goal.graph().object();
  const std::size_t section = object.functions()[goal.model()].section_index;
  const std::size_t first_new =
      std::ranges::upper_bound(object.functions(), section, {}, &Function::section_index) - object.functions().begin();
  const auto moved = [&](std::size_t index) { return index < first_new ? index : index + wanted.size(); };
  for (const SpliceGoal& run : wanted)
    object = Object::parse(object.with_new_program(run.name, goal.model()), "the linked object");
  std::map<std::size_t, MixedCode> bodies;
  for (const ProvedRun& run : runs) {
    const auto found = std::ranges::find(wanted, run.goal());
    require(found != wanted.end(), "a proof is of another chain");
    MixedCode& body = bodies[first_new + (found - wanted.begin())] = run.body();
    std::ranges::transform(body.sources, body.sources.begin(), moved);
  }
  if (goal.fusion().live) return with_guarded_code(object, bodies, kChainGuardSection);
  std::set<std::size_t> dropped;
  for (const std::size_t member : goal.entries()) {
    if (!goal.graph().is_in_a_slot(member)) dropped.insert(moved(member));
  }
  return object.with_mixed_code(bodies, dropped);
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
  Code code = splice.code;
  if (std::ranges::count(code, kSpliceGuardRef, &Insn::ref) > 0)
    references.push_back({.kind = RefKind::Global, .name = kSpliceGuardSection});
  const auto guard = static_cast<RefId>(references.size());
  if (may_hold_arena_pointer) mark_arena(*environment);
  for (std::size_t line = 0; line < code.size(); ++line) {
    RefId& ref = code[line].ref;
    if (ref != kNoRef) ref = ref == kSpliceGuardRef ? guard : ref + shifts[splice.points[line].value().piece];
  }
  return {std::move(code), std::move(environment)};
}

MixedCode with_sources(const TailGraph& graph, const Splice& splice) {
  MixedCode mixed{splice.code};
  std::size_t function = splice.pieces.front().function;
  // Glue takes the source line of the instruction before it.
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

ProvedRun::ProvedRun(const TailGraph& graph, SpliceGoal goal, Splice splice, MixedCode proved, bool makes_real_calls)
    : graph_(&graph),
      goal_(std::move(goal)),
      splice_(std::move(splice)),
      body_(std::move(proved)),
      makes_real_calls_(makes_real_calls) {
  auto& [code, sources] = body_;
  for (Position at = 0; at < code.size(); ++at) {
    const std::size_t function = sources[at];
    if (!fast_call_at(code, at, graph.function(function).environment)) continue;
    part_from_fills(code, at);
    sources.insert(sources.begin() + at, code.size() - sources.size(), function);
  }
}

Bytes with_runs_on_trial(const FusionGoal& goal, const std::vector<ProvedRun>& runs) {
  for (const ProvedRun& run : runs) require(run.is_about(goal.graph()), "a proof is of another object");
  if (goal.is_chain()) return write_chain(goal, runs);
  std::map<std::size_t, MixedCode> bodies;
  for (const ProvedRun& run : runs) {
    const std::size_t head = run.goal().members.front();
    require(run.goal() == goal.for_function(head), "a proof is of another fusion");
    require(bodies.emplace(head, run.body()).second, "a function has two proofs");
  }
  return with_guarded_code(goal.graph().object(), bodies, kSpliceGuardSection);
}

Bytes with_proved_runs(const FusionGoal& goal, const std::vector<ProvedRun>& runs) {
  if (goal.is_chain()) {
    require(std::ranges::equal(runs, goal.chain_runs(), {}, &ProvedRun::goal), "the proofs are not of the whole chain");
  } else {
    std::set<std::size_t> self_contained;
    for (const ProvedRun& run : runs) {
      if (!run.makes_real_calls()) self_contained.insert(run.goal().members.front());
    }
    const std::set<std::size_t> reached = goal.reached_by_long_runs(self_contained);
    for (const ProvedRun& run : runs)
      require(!reached.contains(run.goal().members.front()), "a run that comes here may reach the limit of tail calls");
  }
  return with_runs_on_trial(goal, runs);
}

}  // namespace bpftrim
