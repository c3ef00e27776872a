#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <cctype>

#include "elf/link/linking.h"
#include "passes/fuse/members.h"
#include "passes/fuse/plan.h"
#include "passes/fuse/wiring.h"
#include "proof/splice/traits.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kOnlyPass = 1U << XDP_PASS;

LinkedObject link_members(const std::vector<NamedObject>& inputs, const Fusion& fusion, const ChainPrograms& chain) {
  LinkOptions options{
      .same = fusion.same, .license = fusion.license, .mends_sections = !fusion.is_from_older_checker()};
  options.expendable.assign(inputs.size(), {fusion.apart.begin(), fusion.apart.end()});
  for (const ChainProgram& member : chain.members)
    options.expendable[member.input].insert({member.name, '_' + member.name});
  LinkedObject linked = link_objects(inputs, options);
  for (const std::string& name : fusion.apart) {
    if (std::ranges::none_of(linked.renamed, [&](const auto& names) { return names.contains(name); }))
      throw InputError(fmt::format("--apart {}: no two objects have a symbol of this name", name));
  }
  require_same_wiring(inputs, linked);
  return linked;
}

class ChainPlanner {
 public:
  ChainPlanner(const std::vector<NamedObject>& inputs, const Fusion& fusion)
      : inputs_(inputs), fusion_(fusion), chain_(chain_programs(inputs, fusion)) {}

  FusionPlan plan() && {
    link();
    for (std::size_t member = 0; member < functions_.size(); ++member) {
      require_one_type(graph(), functions_[member]);
      add_stage(member);
    }
    require_separate_counts();
    require_no_resets();
    for (std::size_t first = 0; first < stages_.size();) first += add_run(first);
    const auto plain = std::ranges::find(chain_.members, false, &ChainProgram::takes_fragments);
    plan_.model = functions_[plain == chain_.members.end() ? 0 : plain - chain_.members.begin()];
    plan_.report.notes.insert(plan_.report.notes.begin(), chain_.notes.begin(), chain_.notes.end());
    state_assumptions();
    return std::move(plan_);
  }

 private:
  [[nodiscard]] const TailGraph& graph() const { return *plan_.graph; }

  [[nodiscard]] InputError refusal(std::size_t member, const std::string& cause) const {
    const ChainProgram& program = chain_.members[member];
    return InputError{fmt::format("{}: {} {}", inputs_[program.input].name, program.name, cause)};
  }

  void link() {
    LinkedObject linked = link_members(inputs_, fusion_, chain_);
    plan_.report.notes = linked.notes;
    for (const ChainProgram& member : chain_.members) {
      const std::string& name = linked.renamed[member.input].try_emplace(member.name, member.name).first->second;
      functions_.push_back(program_named(linked.object, name));
    }
    plan_.graph = std::make_unique<TailGraph>(linked.object, program_arrays(linked.object, fusion_),
                                              fusion_.resizable_maps, !fusion_.is_from_older_checker());
  }

  /// Whether the last member's result is the chain's, so that a program that it calls can give it.
  [[nodiscard]] bool passes_last_result_on() const {
    return !chain_.rule.merges() &&
           (fusion_.hook != ChainHook::Xdp || (chain_.members.back().chain_actions & ~kOnlyPass) == 0);
  }

  void add_stage(std::size_t member) {
    const std::size_t function = functions_[member];
    auto reason = reason_to_stay_apart(graph(), function);
    if (!reason) reason = reason_to_leave_chain(graph(), function, fusion_.hook, member == 0);
    // What still runs as a program of its own shares the fused program's cookie, storage and error code.
    for (const std::size_t index : graph().reach(function, false)) {
      if (reason || !graph().function(index).is_program) continue;
      reason = reason_to_leave_chain(graph(), index, fusion_.hook, member == 0);
      if (reason) reason = fmt::format("can tail-call {}, which {}", graph().function(index).name, *reason);
    }
    if (reason) throw refusal(member, *reason);

    const Stage& stage = stages_.emplace_back(plan_stage(graph(), function, SIZE_MAX, fusion_));
    FusionReport& report = plan_.report;
    const std::size_t known = report.kept.size();
    report_stage(graph(), stage, fusion_, report);
    if (any_site(graph(), stage, &SitePlan::stays_real) &&
        !(member + 1 == functions_.size() && passes_last_result_on())) {
      const std::string why = report.kept.size() > known
                                  ? fmt::format(" ({}: {})", report.kept[known].slot, report.kept[known].reason)
                                  : "";
      throw refusal(member, "makes a tail call that cannot be fused, and that would skip the rest of the chain" + why);
    }
    if (!graph().is_in_a_slot(function)) plan_.dropped.insert(function);
  }

  void require_separate_counts() const {
    int depth = 0;
    int callers = 0;
    for (std::size_t member = 0; member < stages_.size(); ++member) {
      if (!makes_real_calls(graph(), stages_[member])) continue;
      depth += graph().depth(functions_[member]);
      if (++callers > 1 && depth > kTailCallLimit)
        throw refusal(member, "would share the limit of 33 tail calls with an earlier member, and may then reach it");
    }
  }

  /// Throws if one member may store to the field, and a later one may access it by `op`.
  void require_unshared(ContextField field, Op op, const std::string& cause) const {
    bool may_be_set = false;
    for (std::size_t member = 0; member < functions_.size(); ++member) {
      if (may_be_set && run_may_access(graph(), functions_[member], field, op)) throw refusal(member, cause);
      may_be_set |= run_may_access(graph(), functions_[member], field, Op::Store);
    }
  }

  /// What the kernel resets between programs, and the glue does not.
  void require_no_resets() const {
    if (fusion_.hook == ChainHook::Tc)
      require_unshared(kTimestamp, Op::Store,
                       "may set tstamp after an earlier member, and tc resets its type in between");
    if (fusion_.hook == ChainHook::Cgroup && chain_.may_be_for_packets)
      require_unshared(kControlBlock, Op::Load,
                       "may read cb after an earlier member sets it, and the kernel clears it in between");
  }

  [[nodiscard]] std::string next_name() const {
    const std::string name =
        plan_.runs.empty() ? fusion_.name : fmt::format("{}_{}", fusion_.name, plan_.runs.size() + 1);
    const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || !std::ranges::all_of(name, is_word))
      throw InputError(fmt::format(R"(--name: "{}" is not a name that C allows)", name));
    const std::vector<ElfSymbol>& symbols = graph().object().image().symbols;
    if (std::ranges::count(symbols, name, &ElfSymbol::name) > 0)
      throw InputError(fmt::format("the inputs already have something named {}; choose another --name", name));
    return name;
  }

  /// Returns how many members it takes.
  std::size_t add_run(std::size_t first) {
    RunPlan run{.name = next_name(),
                .goal = {.rule = chain_.rule, .empty_calls = fusion_.empty_calls()},
                .length = stages_.size() - first};
    const FusionCut* cut = cut_of(fusion_, run.name);
    const bool is_cut = cut != nullptr && cut->length < run.length;
    if (is_cut) {
      run.length = cut->length;
      plan_.report.cuts.push_back({run.name, graph().function(functions_[first + run.length]).name, cut->reason});
    }
    for (std::size_t member = first; member < first + run.length; ++member) {
      const std::uint32_t actions = chain_.members[member].chain_actions;
      // The next run follows exactly when this one returns XDP_PASS.
      if (is_cut && fusion_.hook == ChainHook::Xdp && (actions & kOnlyPass) == 0)
        throw refusal(member, "ends the chain with XDP_PASS, so the chain cannot be cut after it: " + cut->reason);
      run.goal.members.push_back(functions_[member]);
      run.goal.rule->chain_actions.push_back(actions);
      run.stages.push_back(stages_[member]);
    }
    return plan_.runs.emplace_back(std::move(run)).length;
  }

  void state_assumptions() {
    FusionReport& report = plan_.report;
    const auto calls = [&](std::size_t function) { return graph().depth(function) > 0; };
    if (fusion_.hook == ChainHook::Tc)
      report.assumptions.emplace_back("The members are filters in direct-action mode, without a classid.");
    if (fusion_.hook == ChainHook::Xdp && std::ranges::any_of(functions_, calls))
      report.assumptions.emplace_back(
          "Each member has 33 tail calls of its own, and those that stay return an XDP action.");
    if (plan_.runs.size() < 2) return;
    std::vector<std::string> names;
    for (const RunPlan& run : plan_.runs) names.push_back(run.name);
    report.notes.push_back(fmt::format("The chain is {} programs now. Attach all, so that they run in the order {}.",
                                       names.size(), fmt::join(names, ", ")));
  }

  const std::vector<NamedObject>& inputs_;
  const Fusion& fusion_;
  ChainPrograms chain_;
  FusionPlan plan_;
  /// For each member.
  std::vector<std::size_t> functions_;
  std::vector<Stage> stages_;
};

}  // namespace

LinkedObject link_chain(const std::vector<NamedObject>& inputs, const Fusion& fusion) {
  return link_members(inputs, fusion, chain_programs(inputs, fusion));
}

FusionPlan plan_chain(const std::vector<NamedObject>& inputs, const Fusion& fusion) {
  return ChainPlanner(inputs, fusion).plan();
}

}  // namespace bpftrim
