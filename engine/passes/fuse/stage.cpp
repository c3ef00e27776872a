#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "passes/fuse/plan.h"
#include "proof/splice/guard.h"
#include "proof/splice/traits.h"

namespace bpftrim {
namespace {

/// Why a call cannot jump to the program, whatever the limits are.
std::optional<std::string> reason_not_to_jump(const TailGraph& graph, const Stage& stage, std::size_t target,
                                              const Fusion& fusion) {
  auto reason = reason_to_stay_apart(graph, target);
  if (!reason) reason = graph.added_property(stage.functions.front(), target);
  if (!reason && fusion.kind == FusionKind::Chain) reason = reason_to_leave_chain(graph, target, fusion.hook, false);
  return reason;
}

bool is_guarded(const Stage& stage, std::size_t function) {
  return stage.scope == Stage::Scope::BoundedCalls && function == stage.functions.front();
}

/// The later functions of a stage remain as programs of their own, so only the first has extensions to lose.
bool must_stay(const Stage& stage, std::size_t function, const TailSite& site) {
  return site.anchors_extension && function == stage.functions.front();
}

/// Reverse postorder, so that every prefix is connected and calls mostly lead forward.
void collect(const TailGraph& graph, const Fusion& fusion, std::size_t length, Stage& stage) {
  std::set<std::size_t> seen{stage.functions.front()};
  std::vector<std::size_t> order;
  const std::function<void(std::size_t)> visit = [&](std::size_t function) {
    for (const TailSite& site : std::views::reverse(graph.sites(function))) {
      if (must_stay(stage, function, site)) continue;
      const std::map<std::uint32_t, std::size_t> targets = site.fixed_targets();
      for (const auto& [slot, target] : std::views::reverse(targets)) {
        if (is_guarded(stage, function) && !graph.stays_within_limit(function, site, target)) continue;
        if (seen.insert(target).second && !reason_not_to_jump(graph, stage, target, fusion)) visit(target);
      }
    }
    order.push_back(function);
  };
  visit(stage.functions.front());
  std::ranges::reverse(order);
  if (order.size() > length) stage.cut_before = order[length];
  order.resize(std::min(order.size(), length));
  stage.functions = std::move(order);
}

/// The ranges of empty slots that a site can name.
std::vector<std::pair<std::uint32_t, std::uint32_t>> empty_ranges(const TailSite& site) {
  const ProgramArray& array = *site.array;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ranges;
  if (site.indices) {
    for (const std::uint32_t index : *site.indices) {
      if (index < array.size && !array.programs.contains(index)) ranges.emplace_back(index, index);
    }
    return ranges;
  }
  std::uint32_t next = 0;
  for (const auto& [index, program] : array.programs) {
    if (index > next) ranges.emplace_back(next, index - 1);
    next = index + 1;
  }
  if (next < array.size) ranges.emplace_back(next, array.size - 1);
  return ranges;
}

bool is_disputed(const Stage& stage, const TailSite& site) {
  return stage.keeps_empty_calls && !site.is_open() && !empty_ranges(site).empty();
}

/// Requires an open site.
std::string why_open(const TailSite& site) {
  const ProgramArray& array = *site.array;
  if (array.programs.empty()) return "no program of the array is known; name them with --slot or --map";
  const auto is_replaceable = [&](std::uint32_t index) { return array.is_replaceable(index); };
  if (site.indices ? std::ranges::any_of(*site.indices, is_replaceable) : !array.replaceable.empty())
    return "it can name a replaceable slot";
  return "it can name a slot that the object does not fill; see --slot and --assume-empty-slots";
}

void report_kept(const TailGraph& graph, const Stage& stage, const Fusion& fusion, std::size_t function,
                 const TailSite& site, FusionReport& report) {
  const auto keep = [&](const std::string& slot, const std::string& reason) {
    report.kept.push_back({graph.function(function).name, slot, reason});
  };
  if (site.array == nullptr) return keep("an array", "the code does not show which it is");
  const std::string& map = site.array->name;
  const bool is_constant = site.indices && site.indices->size() == 1;
  const std::string named = is_constant ? fmt::format("{}:{}", map, *site.indices->begin()) : map;
  if (must_stay(stage, function, site)) return keep(named, "an extension of a global function may depend on the call");
  if (site.is_open()) keep(named, fusion.live ? "it can name a slot that is not followed" : why_open(site));
  if (is_disputed(stage, site)) {
    keep(named, fmt::format("kernels disagree on whether a call of an empty slot counts towards the limit of 33{}",
                            fusion.live ? "" : "; see --min-kernel and --count-empty-slots"));
  }
  const SitePlan plan = plan_site(graph, stage, function, site);
  for (const auto& [slot, target] : site.fixed_targets()) {
    if (plan.jumps.contains(slot)) continue;
    const bool is_unbounded = stage.scope == Stage::Scope::NoCalls ||
                              (is_guarded(stage, function) && !graph.stays_within_limit(function, site, target));
    std::string reason = "the run is cut";
    if (is_unbounded) {
      reason = kMayReachLimit;
      if (fusion.kind == FusionKind::TailCalls && !fusion.assumes_depth && !fusion.live)
        reason += "; see --assume-depth";
    }
    if (const auto own = reason_to_stay_apart(graph, function)) reason = "it " + *own;
    if (const auto its = reason_not_to_jump(graph, stage, target, fusion))
      reason = graph.function(target).name + ' ' + *its;
    keep(fmt::format("{}:{}", map, slot), reason);
  }
}

}  // namespace

SitePlan plan_site(const TailGraph& graph, const Stage& stage, std::size_t function, const TailSite& site) {
  if (stage.scope == Stage::Scope::NoCalls || must_stay(stage, function, site)) return {.stays_real = true};
  SitePlan plan{.jumps = site.fixed_targets()};
  const bool guarded = is_guarded(stage, function);
  const std::size_t left_out = std::erase_if(plan.jumps, [&](const auto& slot) {
    return std::ranges::count(stage.functions, slot.second) == 0 ||
           (guarded && !graph.stays_within_limit(function, site, slot.second));
  });
  // On some kernels even a miss is counted.
  plan.stays_real = left_out > 0 || site.is_open() || is_disputed(stage, site) || (guarded && site.may_miss());
  if (stage.guards_slots) {
    plan.tests_guard = !shares_guard_test(graph, stage.functions.front(), function, site);
    plan.stays_real |= plan.tests_guard || site.may_miss();
  }
  return plan;
}

bool any_site(const TailGraph& graph, const Stage& stage, const std::function<bool(const SitePlan&)>& test) {
  return std::ranges::any_of(stage.functions, [&](std::size_t function) {
    return std::ranges::any_of(graph.sites(function),
                               [&](const TailSite& site) { return test(plan_site(graph, stage, function, site)); });
  });
}

bool makes_real_calls(const TailGraph& graph, const Stage& stage) {
  return any_site(graph, stage, &SitePlan::stays_real) ||
         std::ranges::any_of(stage.functions, [&](std::size_t function) {
           return graph.function(function).untouchable || graph.subprograms_call(function);
         });
}

Stage plan_stage(const TailGraph& graph, std::size_t head, std::size_t length, const Fusion& fusion) {
  if (reason_to_stay_apart(graph, head)) return {.functions = {head}, .scope = Stage::Scope::NoCalls};
  Stage whole{.functions = {head}, .counts = graph.known_depth(head) > kTailCallLimit};
  whole.keeps_empty_calls = whole.counts && fusion.empty_calls() == EmptyCalls::Disputed;
  whole.guards_slots = fusion.live && fusion.live->guards_slots;
  collect(graph, fusion, length, whole);
  if (fusion.assumes_depth || graph.depth(head) <= kTailCallLimit || !makes_real_calls(graph, whole)) return whole;
  Stage part{.functions = {head},
             .scope = Stage::Scope::BoundedCalls,
             .keeps_empty_calls = whole.keeps_empty_calls,
             .guards_slots = whole.guards_slots,
             .cut_before = whole.cut_before};
  collect(graph, fusion, length, part);
  return part;
}

void report_stage(const TailGraph& graph, const Stage& stage, const Fusion& fusion, FusionReport& report) {
  for (const std::size_t function : stage.functions) {
    for (const TailSite& site : graph.sites(function)) {
      const SitePlan plan = plan_site(graph, stage, function, site);
      for (const auto& [slot, target] : plan.jumps)
        report.fixed.push_back({site.array->name, slot, slot, graph.function(target).name});
      if (plan.stays_real) {
        report_kept(graph, stage, fusion, function, site, report);
      } else {
        for (const auto& [first, last] : empty_ranges(site)) report.fixed.push_back({site.array->name, first, last});
      }
    }
  }
}

}  // namespace bpftrim
