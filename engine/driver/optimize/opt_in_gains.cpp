#include "driver/optimize/opt_in_gains.h"

#include <algorithm>

namespace bpftrim {
namespace {

/// The origins of the calls that steps have removed, or put behind a fast path.
std::set<std::uint32_t> replaced_calls(const FunctionHistory& history) {
  std::set<std::uint32_t> origins;
  for (const LandedStep& landed : history.steps()) {
    for (const Code& lines : landed.removed) {
      for (const Insn& insn : lines) {
        if (insn.op == Op::Call && is_call_step(landed.step.name)) origins.insert(insn.origin);
      }
    }
  }
  return origins;
}

void add_gains(OptInGain& gain, const GroupWork& work, const OptIn& opt_in, PacketOffsets offsets,
               const CostProfile& costs, Solver& solver, const std::stop_token& stop) {
  Settings settings = work.settings();
  if (std::exchange(settings.rules.*opt_in.rule, true)) return;
  GroupWork trial(work.input(), work.group(), settings, costs, 1);
  for (const auto& [index, present] : work.functions) {
    FunctionHistory& history = trial.functions.at(index);
    history.weights = present.weights;
    history = history.fork();
    history.banned = present.banned;
    // What direct access gains without the right is in the result already, or was found to cost too much.
    if (opt_in.rule == &Rules::perfmon) {
      FunctionHistory modest = history.scratch_copy();
      remove_calls(modest, solver, {.offsets = offsets, .only_for = opt_in.rule}, stop);
      history.banned.merge(replaced_calls(modest));
    }
    // Functions that cannot be traced are inlined anyway.
    if (opt_in.rule == &Rules::inlining) history.banned.merge(replaced_calls(present));
    const double picoseconds = remove_calls(history, solver, {.only_for = opt_in.rule}, stop);
    if (const std::size_t calls = replaced_calls(history).size(); calls > 0)
      gain.functions.push_back({work.input().function(index).name, static_cast<int>(calls), picoseconds / 1000});
  }
}

}  // namespace

std::vector<OptInGain> gains_of_opt_ins(const std::vector<GroupWork*>& groups, PacketOffsets offsets,
                                        const CostProfile& costs, VerdictCache& verdicts, const std::stop_token& stop) {
  Solver solver(verdicts, kSearchEffort, stop);
  std::vector<OptInGain> gains;
  for (const OptIn& opt_in : kOptIns) {
    // An atomic add is slower than what it replaces.
    if (opt_in.rule == &Rules::atomic_add || (opt_in.rule == &Rules::perfmon && offsets == PacketOffsets::Any))
      continue;
    OptInGain gain{.name = std::string(opt_in.name)};
    for (const GroupWork* work : groups) add_gains(gain, *work, opt_in, offsets, costs, solver, stop);
    gain.is_complete = !stop.stop_requested();
    std::ranges::stable_sort(gain.functions, std::greater{}, &OptInGain::Function::nanoseconds);
    if (!gain.functions.empty()) gains.push_back(std::move(gain));
  }
  return gains;
}

}  // namespace bpftrim
