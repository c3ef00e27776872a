#pragma once

#include "bpf/assembly.h"
#include "elf/link/additions.h"
#include "fuse/sources.h"
#include "passes/fuse/plan.h"

namespace bpftrim {

/// Takes the splicer's own proposal, for a test to spoil.
class WrongSplices : public NeedsClang {
 protected:
  void propose(FusionPlan plan) {
    plan_ = std::move(plan);
    goal = plan_->runs.at(0).goal;
    splice = std::get<Splice>(make_splice(plan_->goal.graph(), plan_->runs[0]));
    ASSERT_EQ(problem(splice), std::nullopt);
  }
  void propose_tail_calls(const std::string& source, const Fusion& fusion = {.assumes_empty_slots = true}) {
    propose(plan_fusion({from_c(source)}, fusion));
  }
  void propose_chain(ChainHook hook, const std::string& source) {
    propose(plan_fusion({from_c(source), from_c(source, "-DOTHER")}, chain_of(hook, 2)));
  }

  std::optional<std::string> problem(const Splice& proposal) {
    return why_refused([&] { check_splice(plan_->goal.graph(), goal, proposal, solver_); });
  }

  /// With the first line that starts as `before` replaced. A jump keeps its label.
  std::optional<std::string> problem_with(const std::string& before, const std::string& after) {
    Splice changed = splice;
    const auto line = std::ranges::find_if(changed.code, [&](const Insn& insn) {
      return insn.ref < kFirstAddedRef && to_text(insn, names_).starts_with(before);
    });
    if (line == changed.code.end()) throw std::runtime_error(before + " is not in the splice");
    const Label label = line->label;
    *line = parse_insn(after);
    if (line->has_target()) line->label = label;
    return problem(changed);
  }

  [[nodiscard]] const FusionPlan& plan() const { return plan_.value(); }

  SpliceGoal goal;
  Splice splice;

 private:
  std::optional<FusionPlan> plan_;
  Environment names_{.references = std::vector<Reference>(8)};
  VerdictCache cache_;
  Solver solver_{cache_, kReplayEffort};
};

}  // namespace bpftrim
