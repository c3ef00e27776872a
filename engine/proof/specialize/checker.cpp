#include "proof/specialize/checker.h"

#include <algorithm>
#include <ranges>

#include "proof/checking.h"
#include "proof/specialize/fragment_checker.h"

// Translation validation of a partial evaluation. The checker goes through a whole proposal, and itself decides what
// needs a proof:
//
// 1. Each planned lookup is a lookup in a map whose snapshot has no obstacle, and has the guards that its map needs.
//    All of its fragments are proved (fragment_checker.cpp, probe_checker.cpp).
// 2. If a probe copies entries of a map that programs write, each call that may write one of those entries clears its
//    guard, or the site guard.
// 3. A function that receives a selector gets one from every caller.
// 4. The rules turn a function's plan and its unfolding into residual code (rules.cpp).
// 5. The final code is that code in another layout (layout_checker.cpp).

namespace bpftrim {

class SpecializationChecker {
 public:
  SpecializationChecker(const SpecializationGoal& goal, const SpecializationProposal& proposal, Solver& solver)
      : goal_(goal), proposal_(proposal), proved_(goal, proposal), fragments_(solver, proved_.data_) {}

  ProvedSpecialization check() && {
    require(proposal_.data.has_layout_of(goal_.empty_data()), "the private data has another layout");
    for (const auto& [model, guards] : proposal_.data.entry_guards) check_guards(model, guards);
    for (const auto& [index, plan] : proposal_.plans) check_plan(index, plan);
    check_writes();
    for (const auto& [index, function] : proposal_.functions) check_function(index, function);
    return std::move(proved_);
  }

 private:
  void require_model(const SnapshotModel* model) const {
    require(std::ranges::any_of(goal_.models, [&](const SnapshotModel& each) { return &each == model; }),
            "a snapshot may not be used");
  }

  void check_guards(const SnapshotModel* model, const EntryGuards& guards) {
    require_model(model);
    require(model->is_written && !model->use->is_held && !goal_.survey.is_first_edition &&
                guards.counters == goal_.counters_of(*model),
            "a map cannot have such entry guards");
    fragments_.check_entry_guards(guards, *model);
  }

  void check_plan(std::size_t index, const FunctionPlan& plan) {
    require(goal_.may_change(index), "a function must not change");
    require(plan.survey == &goal_.survey && plan.function == index, "a plan is for other code");
    require(plan.given == &goal_.constants || plan.given->empty(), "a plan has constants that were not given");
    if (!plan.lookups.empty()) fragments_.check_guard(plan.guard, goal_.version);
    std::set<Reliance::Lookup> planned;
    for (const auto& [at, lookup] : plan.lookups) {
      require(planned.emplace(at, lookup.model).second, "a lookup has two plans");
      check_lookup(site_of({index, at}, lookup), lookup);
    }
    if (proposal_.functions.contains(index)) check_selector(plan);
  }

  void check_selector(const FunctionPlan& plan) const {
    const SelectorPlan& selector = plan.selector;
    require(plan.spare_slot() || (selector.choices.empty() && selector.reserved.empty() && !selector.received),
            "a selector has no slot");
    for (const auto& [at, argument] : selector.passed) {
      const auto callee = goal_.survey.object.callee_at(plan.function, plan.code().code().at(at).origin);
      const auto calls = callee ? goal_.selector_calls(*callee) : std::nullopt;
      require(calls && std::ranges::count(*calls, CodePoint{plan.function, at}) > 0 && argument < kLastArgument,
              "a selector is passed in a register that is in use");
    }
    if (!selector.received) return;
    const auto passes_it = [&](const CodePoint& call) {
      if (!proposal_.functions.contains(call.first) || !proposal_.plans.contains(call.first)) return false;
      const std::map<Position, Reg>& passed = proposal_.plans.at(call.first).selector.passed;
      return passed.contains(call.second) && passed.at(call.second) == selector.received;
    };
    const auto calls = goal_.selector_calls(plan.function);
    require(calls && std::ranges::all_of(*calls, passes_it), "a caller passes no selector");
  }

  [[nodiscard]] const AccessSite& site_of(CodePoint point, const LookupPlan& lookup) const {
    require_model(lookup.model);
    for (const AccessSite& site : lookup.model->use->sites) {
      if (CodePoint{site.function, site.at} == point && site.access == MapAccess::Lookup) return site;
    }
    throw Refused("an instruction is no lookup in that map");
  }

  void require_arguments(const AccessSite& site, const SnapshotModel& model, const LookupArguments& claimed) const {
    const auto found = goal_.arguments_at(site, *model.use);
    const auto* arguments = std::get_if<LookupArguments>(&found);
    require(arguments != nullptr && *arguments == claimed, "a lookup has other arguments");
  }

  [[nodiscard]] std::set<MapAccess> accesses_for(const AccessSite& site, const SnapshotModel& model,
                                                 const LookupArguments& arguments, const KeyClass& keys) const {
    const std::size_t size = model.shape().key_size;
    require(site.access == MapAccess::Lookup && keys.mask.size() == size && keys.value.size() == size,
            "a claim on keys does not fit");
    return accesses_for_keys(goal_.survey, *model.use, site, arguments, keys);
  }

  void check_lookup(const AccessSite& site, const LookupPlan& lookup) {
    const SnapshotModel& model = *lookup.model;
    require_arguments(site, model, lookup.arguments);
    if (!lookup.sampler.empty()) fragments_.check_sampler(lookup.sampler, lookup.arguments);
    if (!lookup.fallback_test.empty()) fragments_.check_fallback_test(lookup.fallback_test);
    if (goal_.needs_fallback_test(site, model)) {
      const bool may_answer = lookup.answers_known_keys || lookup.probe;
      require(!lookup.assumes_uniform && !(may_answer && lookup.fallback_test.empty()),
              "a verifier may lose sight of a global function");
    }
    require(model.has_values || !lookup.assumes_uniform, "a lookup gives no value of the snapshot");
    require(!model.is_partial || !lookup.assumes_uniform, "the values of a written map are taken to be alike");
    require(lookup.site_guard.empty() != (model.is_written && lookup.probe), "a site guard is missing or misplaced");
    if (!lookup.probe) return;
    require(!index_may_change(model, lookup.arguments), "an index may change while it is compared");
    std::set<Bytes> keys = fragments_.check_probe(*lookup.probe, model, lookup.arguments.spare_slot);
    require(lookup.read_only_keys.has_value() == model.is_written_in_place, "a copy may be written");
    if (const auto& read_only = lookup.read_only_keys) {
      require(accesses_for(site, model, lookup.arguments, *read_only).empty() &&
                  std::ranges::all_of(keys, [&](const Bytes& key) { return read_only->has(key); }),
              "a copy may be written");
    }
    if (model.is_written) fragments_.check_site_guard(lookup.site_guard, goal_.site_guard_of(model));
    require(proved_.data_.guards_of(model) == nullptr || can_use_entry_guards(model, site, lookup.arguments),
            "a lookup cannot test the guard of its entry");
    if (model.is_partial) proved_.copied_keys_[&model].merge(keys);
  }

  void check_write(const AccessSite& site, const WritePlan& write) {
    const SnapshotModel& model = *write.model;
    const EntryGuards* guards = proved_.data_.guards_of(model);
    require_arguments(site, model, write.arguments);
    require(guards != nullptr && can_use_entry_guards(model, site, write.arguments),
            "a write cannot clear the guard of its entry");
    std::set<Bytes> keys;
    for (const Bytes& key : guards->numbers | std::views::keys) {
      if (!write.read_only_keys || !write.read_only_keys->has(key)) keys.insert(key);
    }
    require(!write.read_only_keys || !may_write(accesses_for(site, model, write.arguments, *write.read_only_keys)),
            "an entry is written under its guard");
    if (!keys.empty() || !write.finder.empty())
      fragments_.check_guard_finder(write.finder, model, write.arguments.spare_slot, keys);
    if (!keys.empty() || !write.clearing.empty() || site.access == MapAccess::Update)
      fragments_.check_clearing(write.clearing, goal_.site_guard_of(model));
  }

  /// A clearing changes registers that are free only before a call for a map, so it may stand nowhere else.
  void check_writes() {
    std::map<CodePoint, std::map<const SnapshotModel*, const AccessSite*>> needed;
    for (const SnapshotModel* model : proved_.copied_keys_ | std::views::keys) {
      for (const AccessSite& site : model->use->sites) {
        if (site.access == MapAccess::Update || site.may_write) needed[{site.function, site.at}][model] = &site;
      }
    }
    for (const auto& [index, plan] : proposal_.plans) {
      if (!proposal_.functions.contains(index)) continue;
      for (const auto& [at, write] : plan.writes) {
        const auto site = needed[{index, at}].extract(write.model);
        require(!site.empty(), "an instruction clears guards of a map that it does not write");
        check_write(*site.mapped(), write);
      }
      for (const auto& [at, clearings] : plan.clearings) {
        const auto models = std::exchange(needed[{index, at}], {});
        require(!models.empty() && models.size() == clearings.size(),
                "an instruction has other clearings than it needs");
        auto clearing = clearings.begin();
        for (const SnapshotModel* model : models | std::views::keys)
          fragments_.check_clearing(*clearing++, goal_.site_guard_of(*model));
      }
    }
    require(std::ranges::all_of(needed, [](const auto& each) { return each.second.empty(); }),
            "an update does not clear its site guard");
  }

  void check_function(std::size_t index, const ResidualFunction& function) {
    require(proposal_.plans.contains(index), "a function changes without a plan");
    const FunctionPlan& plan = proposal_.plans.at(index);
    const auto [residual, reliance] = check_unfolding(function.unfolding, plan, proved_.data_);
    check_layout(residual, function.code, plan.code());
    const ReplaceableCalls& calls = goal_.survey.calls;
    require(calls.from(index, function.code).includes(calls.from(index, plan.code().code())),
            "a call is gone that an extension depends on");
    for (const auto& [at, lookup] : plan.lookups) {
      if (reliance.answers({at, lookup.model}) || reliance.assumed_uniform.contains({at, lookup.model}))
        proved_.relied_on_.insert(lookup.model);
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
