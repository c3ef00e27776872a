#pragma once

#include "passes/specialize/object_plan.h"
#include "proof/checking.h"
#include "specialize/tables.h"

namespace bpftrim {

/// What the pass proposes for the program `p`, which a test then spoils.
struct ProposedProgram {
  ProposedProgram(const TableProgram& program, const Snapshot& snapshot, bool is_first_edition = false)
      : survey(program.compiled(), {}, is_first_edition),
        given{{snapshot}},
        goal(survey, given),
        honest(ObjectPlan(goal).proposal) {
    EXPECT_EQ(add_residual_functions(goal, honest), std::nullopt);
    EXPECT_EQ(check_specialization(goal, honest, solver).relied_on().size(), goal.models.size());
    proposal = honest;
  }

  FunctionPlan& plan() { return proposal.plans.at(index); }
  LookupPlan& lookup() { return plan().lookups.begin()->second; }

  /// Also puts the honest proposal back.
  std::string refusal() {
    try {
      check_specialization(goal, std::exchange(proposal, honest), solver);
    } catch (const Refused& refused) {
      return refused.what();
    }
    return "proved";
  }

  ObjectSurvey survey;
  std::size_t index = index_of(survey.object, "p");
  Specialization given;
  SpecializationGoal goal;
  SpecializationProposal honest;
  SpecializationProposal proposal = honest;
  VerdictCache cache;
  Solver solver{cache, kReplayEffort};
};

}  // namespace bpftrim
