#include "passes/repair/repair.h"

#include <algorithm>

#include "passes/repair/proposer.h"

namespace bpftrim {

bool propose_repairs(FunctionHistory& history, const RefusedLine& refused, Solver& solver, const RepairJudge& judge) {
  RepairBench bench(history, refused, solver, judge);
  if (bench.line().op == Op::Call && bench.line().callee == Callee::Function)
    return (refused.complaint == Complaint::Bounds && propose_ranges(bench)) || propose_inlining(bench);
  switch (refused.complaint) {
    case Complaint::Bounds:
      return propose_ranges(bench) || propose_raised_offsets(bench) || propose_guarded_additions(bench) ||
             propose_splits(bench, Advance::PastTheLine) || propose_narrow_sizes(bench) ||
             propose_pointers_as_numbers(bench);
    case Complaint::PacketBounds:
      return propose_packet_tests(bench) || propose_bounded_offsets(bench) || propose_kept_end(bench) ||
             propose_splits(bench, Advance::PastTheLine);
    case Complaint::VariableContext: return propose_splits(bench, Advance::AnyOtherRefusal);
    case Complaint::PointerArithmetic: return propose_addition_for_or(bench) || propose_pointers_as_numbers(bench);
    case Complaint::MaybeNull: return propose_null_test(bench);
    case Complaint::NoPointer: return propose_addition_for_or(bench);
    case Complaint::PartOfPointer: return propose_whole_spill(bench);
    case Complaint::UnsetRegister: return propose_initialization(bench);
    default: return propose_plain_context(bench);
  }
}

void ban_repaired_lines(FunctionHistory& history) {
  for (const LandedStep& landed : history.steps()) {
    if (is_repair(landed.step)) history.banned.insert(landed.written.begin(), landed.written.end());
  }
}

void ban_unverified_accesses(FunctionHistory& history) {
  const View& view = history.view();
  for (Position at = 0; at < view.code().size(); ++at) {
    // All others are events, or lie at known places in the frame or in a variable.
    const Space space = view.typed().footprint(at).space;
    if (space == Space::Packet || (space == Space::Shared && history.options().rules.merge_shared))
      history.banned.insert(view[at].origin);
  }
}

void keep_hinted_repairs(FunctionHistory& history, Solver& solver) {
  const auto rest =
      std::ranges::find_if(history.hints, [](const Patch& patch) { return !patch.name.starts_with(kRepairPrefix); });
  if (rest == history.hints.begin()) return;
  history.take_all({history.hints.begin(), rest}, solver);
  history.hints.erase(history.hints.begin(), rest);
  ban_repaired_lines(history);
}

bool lands_if(FunctionHistory& history, const std::function<bool()>& land) {
  return !history.all_or_nothing(
      [&] { return land() ? std::nullopt : std::optional<Failure>(Refused{"it is no repair"}); });
}

std::size_t repair_count(const FunctionHistory& history) {
  const std::vector<LandedStep>& steps = history.steps();
  return steps.rend() -
         std::find_if(steps.rbegin(), steps.rend(), [](const auto& each) { return is_repair(each.step); });
}

}  // namespace bpftrim
