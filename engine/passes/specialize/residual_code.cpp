#include <algorithm>
#include <limits>

#include "analysis/values/loops.h"
#include "bpf/encoding.h"
#include "bpf/loader_shapes.h"
#include "passes/specialize/object_plan.h"
#include "proof/step/step.h"

// From the plan of a function to its final code: an unfolding that is not too large, with its jumps tidied.

namespace bpftrim {
namespace {

/// Copies of blocks may add this much, and the function's own size.
constexpr int kMostAddedSlots = 2000;

/// An application may look for each placeholder once.
bool repeats_placeholder(CodeView compiled, CodeView code) {
  return std::ranges::any_of(compiled, [&](const Insn& insn) {
    // The copies of a branch have other labels, and may have the opposite condition.
    const auto has_it = [&](const Insn& other) { return is_placeholder(other) && other.imm == insn.imm; };
    return is_placeholder(insn) && std::ranges::count_if(code, has_it) > std::ranges::count_if(compiled, has_it);
  });
}

/// No verifier accepts code that nothing leads to.
Code reachable_part(const Code& code) {
  const FlowGraph graph(code);
  Code kept;
  for (const Block& block : graph.blocks()) {
    if (block.rank) kept.insert(kept.end(), &code[block.begin], code.data() + block.end);
  }
  return kept;
}

/// Sends each jump to a jump straight on.
void shorten_jumps(Code& code) {
  constexpr int kLongestChain = 8;
  std::map<Label, Label> onward;
  for (std::size_t at = code.size(), next = at; at-- > 0;) {
    if (code[at].op != Op::Label) next = at;
    if (code[at].op == Op::Label && next < code.size() && code[next].op == Op::Jump)
      onward[code[at].label] = code[next].label;
  }
  for (Insn& insn : code) {
    for (int i = 0; i < kLongestChain && insn.has_target() && onward.contains(insn.label); ++i)
      insn.label = onward[insn.label];
  }
}

bool opens_with(CodeView code, std::size_t at, Label label) {
  return at < code.size() && code[at] == make_label(label);
}

/// Without jumps to the next instruction, and with branches over a jump turned around where the ISA level allows.
/// The labels must be tidy.
Code with_fallthroughs(const Code& code, int isa) {
  const FlowGraph graph(code);
  // Older verifiers take a loop only if a jump closes it.
  const auto closes_loop = [&](std::size_t at) {
    return graph.is_back_edge(graph.block_at(at), graph.block_named(code[at].label));
  };
  Code kept;
  for (std::size_t at = 0; at < code.size(); ++at) {
    Insn insn = code[at];
    if (insn.op == Op::Jump && opens_with(code, at + 1, insn.label) && !closes_loop(at)) continue;
    if (insn.op == Op::Branch && insn.cond != Cond::Set && code[at + 1].op == Op::Jump &&
        opens_with(code, at + 2, insn.label)) {
      Insn turned = insn;
      turned.cond = negated(insn.cond);
      turned.label = code[at + 1].label;
      if (isa_level(turned) <= isa) std::tie(insn, at) = std::pair(turned, at + 1);
    }
    kept.push_back(insn);
  }
  return kept;
}

Code laid_out(Code code, const TypedCode& compiled) {
  shorten_jumps(code);
  code = with_tidy_labels(with_fallthroughs(with_tidy_labels(reachable_part(code)), isa_level(compiled.code())));
  // The optimizer drops the jumps that these add where no kernel needs them.
  for (Position at = 0; at < code.size(); ++at) {
    if (fast_call_at(code, at, compiled.environment())) part_from_fills(code, at);
  }
  close_loops_with_jumps(code);
  return code;
}

struct FunctionDraft : ResidualFunction {
  Reliance reliance;
};

/// The finest unfolding that is not too large. Nothing if even the plainest has jumps that are too far.
std::optional<FunctionDraft> unfold_to_fit(const FunctionPlan& plan, PrivateData& data,
                                           const std::set<Position>& guarded) {
  const int most_slots = 2 * slot_count(plan.code().code()) + kMostAddedSlots;
  for (const Splitting splitting : {Splitting::ByValues, Splitting::ByEntries, Splitting::ByGuard, Splitting::Never}) {
    const bool is_last = splitting == Splitting::Never;
    auto unfolding = unfold(plan, data, splitting, guarded, is_last ? std::numeric_limits<int>::max() : most_slots);
    if (!unfolding) continue;
    UnfoldedFunction residual = check_unfolding(*unfolding, plan, data);
    Code code = laid_out(std::move(residual.code), plan.code());
    if ((is_last || !repeats_placeholder(plan.code().code(), code)) && !encoding_problem(code))
      return FunctionDraft{{std::move(*unfolding), std::move(code)}, std::move(residual.reliance)};
  }
  return std::nullopt;
}

/// A first unfolding shows which lookups are answered and which uniform fields are read. The second pays for no more.
std::optional<FunctionDraft> specialize_function(FunctionPlan& plan, PrivateData& data) {
  std::optional<FunctionDraft> trial = unfold_to_fit(plan, data, {});
  if (!trial || plan.lookups.empty()) return trial;
  std::set<Position> guarded;
  for (auto& [at, lookup] : plan.lookups) {
    lookup.assumes_uniform &= trial->reliance.uniform.contains(lookup.model);
    if (trial->reliance.answers({at, lookup.model})) guarded.insert(at);
  }
  return unfold_to_fit(plan, data, guarded);
}

/// Other functions rely on these parts of a plan.
bool has_duties(const FunctionPlan& plan) {
  return !plan.clearings.empty() || !plan.writes.empty() || !plan.selector.passed.empty();
}

bool is_changed(const FunctionPlan& plan, const Reliance& reliance) {
  const auto changes = [&](const auto& lookup) {
    return !lookup.second.sampler.empty() || reliance.answers({lookup.first, lookup.second.model});
  };
  return has_duties(plan) || std::ranges::any_of(plan.lookups, changes) || !reliance.folded_loads.empty();
}

}  // namespace

std::optional<std::size_t> add_residual_functions(const SpecializationGoal& goal, SpecializationProposal& proposal) {
  static const GivenBytes no_constants;
  const ReplaceableCalls& calls = goal.survey.calls;
  for (auto& [index, plan] : proposal.plans) {
    if (plan.lookups.empty() && !has_duties(plan) && goal.constants.empty()) continue;
    std::optional<FunctionDraft> draft = specialize_function(plan, proposal.data);
    // No given constant is folded in a function that would lose a call which an extension depends on. The verifier
    // knows those constants anyway. A lookup cannot cost such a call, since its real lookup stays within reach.
    if (draft && !calls.from(index, draft->code).includes(calls.from(index, plan.code().code()))) {
      plan.given = &no_constants;
      draft = specialize_function(plan, proposal.data);
    }
    if (!draft) return index;
    if (is_changed(plan, draft->reliance))
      proposal.functions[index] = {std::move(draft->unfolding), std::move(draft->code)};
  }
  return std::nullopt;
}

}  // namespace bpftrim
