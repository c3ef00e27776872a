#include "driver/optimize/call_removal.h"

#include <algorithm>

#include "driver/limits.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// From these versions on, a program without CAP_PERFMON may compare packet pointers, and add a variable to one.
constexpr KernelVersion kFirstWithFixedOffsets{6, 6};
constexpr KernelVersion kFirstWithAnyOffsets{7, 3};

/// What an object's own code does that would need CAP_PERFMON on older kernels.
PacketOffsets offsets_used_by(const Input& input) {
  PacketOffsets used = PacketOffsets::None;
  for (const std::size_t program : input.programs()) {
    const Function& function = input.function(program);
    // The application may never load an optional program.
    if (function.section.starts_with('?')) continue;
    if (function.environment.hook == Hook::Numbers && !function.section.starts_with("lirc_mode2"))
      return PacketOffsets::Any;
    if (function.untouchable) continue;
    const TypedCode code(function.code, std::make_shared<Environment>(function.environment));
    for (Position at = 0; at < code.code().size(); ++at) {
      const Insn& insn = code[at];
      if (insn.op != Op::Branch || insn.src == kNoReg || !code.is_reachable(at)) continue;
      const TypeState types = code.types_at(at);
      const auto is_packet = [&](Reg reg) { return types.regs.at(reg).kinds == kind::kPacket; };
      if (is_packet(insn.dst) && is_packet(insn.src)) used = PacketOffsets::Fixed;
    }
  }
  return used;
}

/// Whether a kernel refuses some program for want of CAP_PERFMON.
bool needs_perfmon(const Input& input, const KernelCheck& check, const Kernels& kernels, KernelVersion at_least) {
  std::size_t index = 0;
  for (const std::unique_ptr<Kernel>& kernel : kernels) {
    if (kernel->is_absent()) continue;
    const std::size_t place = index++;
    if (version_of_release(kernel->release()) < at_least) continue;
    LoadSetup setup = check.setups().front().setup;
    setup.without_perfmon = true;
    for (const std::size_t program : input.programs()) {
      const Verdicts verdicts = check.before(program);
      if (place >= verdicts.size() || !verdicts[place].loaded || input.function(program).section.starts_with('?'))
        continue;
      const LoadResult result = kernel->load(input.object, {program}, setup).front();
      if (!result.loaded && !result.is_unanswered) return true;
    }
  }
  return false;
}

}  // namespace

PacketOffsets packet_offsets_for(const Input& input, const Settings& settings, const KernelCheck* check,
                                 const Kernels& kernels) {
  if (settings.rules.perfmon || settings.oldest_kernel >= kFirstWithAnyOffsets) return PacketOffsets::Any;
  const PacketOffsets used = offsets_used_by(input);
  if (used == PacketOffsets::Any || (check != nullptr && needs_perfmon(input, *check, kernels, kFirstWithFixedOffsets)))
    return PacketOffsets::Any;
  return settings.oldest_kernel >= kFirstWithFixedOffsets ? PacketOffsets::Fixed : used;
}

// A verifier visits each new instruction at least once. The newest join their states, and visit few more often.
int CallRemoval::room_of(const GroupWork& work, std::size_t function) const {
  int room = INT_MAX;
  for (const std::size_t program : work.group().programs) {
    const std::vector<std::size_t> reached = input_.reach(program);
    if (check_ == nullptr || std::ranges::count(reached, function) == 0) continue;
    int grown = 0;
    for (const std::size_t each : reached) {
      if (!work.functions.contains(each)) continue;
      const FunctionHistory& history = work.functions.at(each);
      grown += slots_to_verify(history.view().typed()) - inlined_slots(history) - input_.function(each).slots;
    }
    for (std::size_t setup = 0; setup < check_->setups().size(); ++setup) {
      for (const LoadResult& before : check_->before(program, setup)) {
        const std::uint32_t work_before = before.verified_instructions;
        if (before.loaded)
          room = std::min(room, static_cast<int>(most_work_for_speed(work_before) - work_before) - grown);
      }
    }
  }
  return std::max(room, 0);
}

// The functions of a group share their programs' room, and so take turns.
void CallRemoval::run(const std::vector<FunctionHistory*>& open, VerdictCache& verdicts, std::size_t threads,
                      const std::stop_token& stop) const {
  for_each_in_parallel(groups_.size(), threads, [&](std::size_t index, std::size_t) {
    Solver solver(verdicts, kSearchEffort, stop);
    for (auto& [function, history] : groups_[index]->functions) {
      if (std::ranges::count(open, &history) > 0)
        remove_calls(history, solver, {offsets_, room_of(*groups_[index], function)}, stop);
    }
  });
}

}  // namespace bpftrim
