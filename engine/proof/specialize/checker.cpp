#include "proof/specialize/checker.h"

#include <algorithm>

#include "bpf/encoding.h"
#include "bpf/loader_shapes.h"
#include "proof/checking.h"
#include "proof/specialize/fragment_checker.h"

// Translation validation of a partial evaluation. The checker goes through a whole proposal, and itself decides what
// needs a proof:
//
// 1. Each planned lookup is a lookup in a map whose snapshot has no obstacle, and has the guards that its map needs.
//    All of its fragments are proved (fragment_checker.cpp).
// 2. If a probe copies entries of a map that programs write, each update of that map clears the site guard.
// 3. The rules turn a function's plan and its unfolding into residual code (rules.cpp).
// 4. The final code is bisimilar to that: from the entries on, the two come to the same instructions in the same order,
//    once jumps are followed.

namespace bpftrim {
namespace {

/// Code as the graph of its instructions, without jumps and labels.
class JumplessGraph {
 public:
  explicit JumplessGraph(CodeView code) : code_(code), graph_(code) {}

  /// The first instruction that runs from a position on. Nothing in a loop of jumps alone.
  [[nodiscard]] std::optional<Position> from(Position at) const {
    for (std::size_t steps = 0; steps < code_.size(); ++steps) {
      if (code_[at].op != Op::Jump && code_[at].op != Op::Label) return at;
      at = code_[at].op == Op::Jump ? target_of(at) : at + 1;
    }
    return std::nullopt;
  }
  [[nodiscard]] Position target_of(Position at) const { return graph_[graph_.block_named(code_[at].label)].begin; }

 private:
  CodeView code_;
  FlowGraph graph_;
};

}  // namespace

void check_layout(CodeView residual, CodeView laid_out, const TypedCode& compiled) {
  require(!encoding_problem(laid_out), "the final code cannot be encoded");
  require(isa_level(laid_out) <= std::max(isa_level(residual), isa_level(compiled.code())),
          "the final code has a higher ISA level");
  const JumplessGraph before(residual);
  const JumplessGraph after(laid_out);
  // For each instruction of the residual code that a run can come to, its place in the final code.
  std::map<Position, Position> places;
  std::set<Position> placed;
  for (std::vector<std::pair<Position, Position>> pending{{0, 0}}; !pending.empty();) {
    const std::optional<Position> old_at = before.from(pending.back().first);
    const std::optional<Position> new_at = after.from(pending.back().second);
    pending.pop_back();
    require(old_at.has_value() == new_at.has_value(), "only one version loops for ever");
    if (!old_at || !new_at) continue;
    const auto [place, is_new] = places.try_emplace(*old_at, *new_at);
    require(is_new ? placed.insert(*new_at).second : place->second == *new_at, "the final code takes another path");
    if (!is_new) continue;

    Insn expected = residual[*old_at];
    const Insn& actual = laid_out[*new_at];
    const bool is_inverted =
        expected.op == Op::Branch && expected.cond != Cond::Set && actual.cond == negated(expected.cond);
    if (is_inverted) expected.cond = actual.cond;
    if (expected.has_target()) expected.label = actual.label;
    require(actual == expected && actual.origin == expected.origin, "the final code has another instruction");
    if (actual.falls_through()) pending.emplace_back(*old_at + 1, is_inverted ? after.target_of(*new_at) : *new_at + 1);
    if (actual.has_target())
      pending.emplace_back(before.target_of(*old_at), is_inverted ? *new_at + 1 : after.target_of(*new_at));
  }
  for (Position at = 0; at < laid_out.size(); ++at) {
    require(placed.contains(at) || laid_out[at].op == Op::Jump || laid_out[at].op == Op::Label,
            "the final code has an instruction that nothing leads to");
    // Folding may have removed what kept a kernel from deleting the spills.
    require(!fast_call_at(laid_out, at, compiled.environment()), "a kernel may delete the spills around a fast call");
  }
}

class SpecializationChecker {
 public:
  SpecializationChecker(const SpecializationGoal& goal, const SpecializationProposal& proposal, Solver& solver)
      : goal_(goal), proposal_(proposal), proved_(goal, proposal), fragments_(solver, proved_.data_) {}

  ProvedSpecialization check() && {
    require(proposal_.data.has_layout_of(goal_.empty_data()), "the private data has another layout");
    for (const auto& [index, plan] : proposal_.plans) check_plan(index, plan);
    check_clearings();
    for (const auto& [index, function] : proposal_.functions) check_function(index, function);
    return std::move(proved_);
  }

 private:
  void check_plan(std::size_t index, const FunctionPlan& plan) {
    require(goal_.may_change(index), "a function must not change");
    require(plan.code == &*goal_.survey.typed[index] && plan.links == &goal_.survey.linkage.functions[index],
            "a plan is for other code");
    require(plan.given == &goal_.constants || plan.given->empty(), "a plan has constants that were not given");
    if (!plan.lookups.empty()) fragments_.check_guard(plan.guard, goal_.version);
    for (const auto& [at, lookup] : plan.lookups) check_lookup(site_of(index, at, lookup), lookup);
  }

  [[nodiscard]] const AccessSite& site_of(std::size_t function, Position at, const LookupPlan& lookup) const {
    require(std::ranges::any_of(goal_.models, [&](const SnapshotModel& model) { return &model == lookup.model; }),
            "a snapshot may not be used");
    for (const AccessSite& site : lookup.model->use->sites) {
      if (site.function == function && site.at == at && site.access == MapAccess::Lookup) return site;
    }
    throw Refused("an instruction is no lookup in that map");
  }

  void check_lookup(const AccessSite& site, const LookupPlan& lookup) {
    const SnapshotModel& model = *lookup.model;
    const auto found = goal_.arguments_at(site, *model.use);
    const auto* arguments = std::get_if<LookupArguments>(&found);
    require(arguments != nullptr && *arguments == lookup.arguments, "a lookup has other arguments");
    if (!lookup.sampler.empty()) fragments_.check_sampler(lookup.sampler, lookup.arguments);
    if (!lookup.fallback_test.empty()) fragments_.check_fallback_test(lookup.fallback_test);
    if (goal_.needs_fallback_test(site, model)) {
      const bool may_answer = lookup.answers_known_keys || lookup.probe;
      require(!lookup.assumes_uniform && !(may_answer && lookup.fallback_test.empty()),
              "a verifier may lose sight of a global function");
    }
    require(!model.is_written || !lookup.assumes_uniform, "the values of a written map are taken to be alike");
    require(lookup.site_guard.empty() != (model.is_written && lookup.probe), "a site guard is missing or misplaced");
    if (!lookup.probe) return;
    require(!index_may_change(model, lookup.arguments), "an index may change while it is compared");
    std::set<Bytes> keys = fragments_.check_probe(*lookup.probe, model);
    if (!model.is_written) return;
    fragments_.check_site_guard(lookup.site_guard, goal_.site_guard_of(model));
    proved_.copied_keys_[&model].merge(keys);
  }

  /// A clearing changes registers that are free only before an update, so it may stand nowhere else.
  void check_clearings() {
    std::map<std::pair<std::size_t, Position>, std::vector<std::uint32_t>> needed;
    for (const auto& [model, keys] : proved_.copied_keys_) {
      for (const AccessSite& site : model->use->sites) {
        if (site.access == MapAccess::Update) needed[{site.function, site.at}].push_back(goal_.site_guard_of(*model));
      }
    }
    for (const auto& [index, plan] : proposal_.plans) {
      if (!proposal_.functions.contains(index)) continue;
      for (const auto& [at, clearings] : plan.clearings) {
        const auto guards = needed.extract({index, at});
        require(guards && guards.mapped().size() == clearings.size(),
                "an instruction has other clearings than it needs");
        for (std::size_t i = 0; i < clearings.size(); ++i) fragments_.check_clearing(clearings[i], guards.mapped()[i]);
      }
    }
    require(needed.empty(), "an update does not clear its site guard");
  }

  void check_function(std::size_t index, const ResidualFunction& function) {
    require(proposal_.plans.contains(index), "a function changes without a plan");
    const FunctionPlan& plan = proposal_.plans.at(index);
    const auto [residual, reliance] = check_unfolding(function.unfolding, plan, proved_.data_);
    check_layout(residual, function.code, *plan.code);
    const ReplaceableCalls& calls = goal_.survey.calls;
    require(calls.from(index, function.code).includes(calls.from(index, plan.code->code())),
            "a call is gone that an extension depends on");
    for (const auto& [at, lookup] : plan.lookups) {
      if (reliance.answers(at) || reliance.assumed_uniform.contains(at)) proved_.relied_on_.insert(lookup.model);
    }
    proved_.functions_[index] = {function.code, reliance};
  }

  const SpecializationGoal& goal_;
  const SpecializationProposal& proposal_;
  ProvedSpecialization proved_;
  FragmentChecker fragments_;
};

ProvedSpecialization check_specialization(const SpecializationGoal& goal, const SpecializationProposal& proposal,
                                          Solver& solver) {
  return SpecializationChecker(goal, proposal, solver).check();
}

}  // namespace bpftrim
