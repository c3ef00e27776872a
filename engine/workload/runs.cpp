#include "workload/runs.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <array>

#include "proof/splice/program_arrays.h"

namespace bpftrim {
namespace {

/// The first call of a tracer mostly makes an entry in some map, and the second finds it.
constexpr std::size_t kTracedCalls = 2;

void fill_slot(const Object& object, const FilledSlot& slot, std::vector<ProgramArray>& arrays) {
  const auto array = std::ranges::find(arrays, slot.map, &ProgramArray::name);
  if (array == arrays.end()) return;
  try {
    const std::size_t program = program_named(object, slot.program);
    array->programs[slot.index] = program;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): another version has it, and this one may be fused.
  }
}

}  // namespace

std::vector<ProgramSlot> filled_slots(const Object& object, const Workload& workload) {
  std::vector<ProgramArray> arrays = declared_arrays(object);
  for (const FilledSlot& slot : workload.slots) fill_slot(object, slot, arrays);
  std::vector<ProgramSlot> slots;
  for (const ProgramArray& array : arrays) {
    for (const auto& [key, program] : array.programs) slots.push_back({array.name, key, program});
  }
  return slots;
}

std::set<std::size_t> chain_from(const Object& object, std::size_t program, const std::vector<ProgramSlot>& slots) {
  std::map<std::string, std::vector<std::size_t>> unused_arrays;
  for (const ProgramSlot& slot : slots) unused_arrays[slot.map].push_back(slot.program);
  std::set<std::size_t> chain;
  for (std::vector pending{program}; !pending.empty();) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (!chain.insert(index).second) continue;
    const Function& function = object.function(index);
    std::ranges::copy(function.callees, std::back_inserter(pending));
    for (const Reference& reference : function.environment.references) {
      if (const auto array = unused_arrays.extract(reference.name))
        std::ranges::copy(array.mapped(), std::back_inserter(pending));
    }
  }
  return chain;
}

std::vector<std::size_t> entry_programs(const Object& object, const Workload& workload) {
  const std::vector<ProgramSlot> slots = filled_slots(object, workload);
  std::map<std::size_t, std::set<std::size_t>> chains;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    if (object.function(index).is_program) chains[index] = chain_from(object, index, slots);
  }
  std::vector<std::size_t> entries;
  for (const auto& own : chains) {
    const auto is_above = [&](const auto& other) {
      return other.second.contains(own.first) && !own.second.contains(other.first);
    };
    if (std::ranges::none_of(chains, is_above)) entries.push_back(own.first);
  }
  return entries;
}

bool runs_on_packets(const std::string& type) {
  constexpr std::array<std::string_view, 9> kTypes{"xdp",    "sched_cls", "sched_act", "socket_filter", "cgroup_skb",
                                                   "lwt_in", "lwt_out",   "lwt_xmit",  "flow_dissector"};
  return std::ranges::count(kTypes, type) > 0;
}

bool is_tracer(const Contestant& contestant) {
  const std::vector<ProgramType> types =
      describe_program(contestant.object, contestant.program, contestant.setup.types).types;
  const auto is_traced = [](const ProgramType& type) {
    constexpr std::array kTypes{BPF_PROG_TYPE_KPROBE, BPF_PROG_TYPE_TRACEPOINT, BPF_PROG_TYPE_RAW_TRACEPOINT};
    constexpr std::array kHooks{BPF_TRACE_RAW_TP, BPF_TRACE_FENTRY, BPF_TRACE_FEXIT};
    return type.type == BPF_PROG_TYPE_TRACING ? std::ranges::count(kHooks, type.attach_type) > 0
                                              : std::ranges::count(kTypes, type.type) > 0;
  };
  return !types.empty() && std::ranges::all_of(types, is_traced);
}

Trial trial_for(const Contestant& contestant, const Workload& workload) {
  std::vector<ProgramSlot> slots = filled_slots(contestant.object, workload);
  if (const auto& reached = contestant.reached)
    std::erase_if(slots, [&](const ProgramSlot& slot) { return !reached->contains(slot.program); });
  Trial trial{.entries = workload.entries, .slots = std::move(slots)};
  if (is_tracer(contestant)) {
    trial.inputs.resize(kTracedCalls);
    trial.arguments = workload.arguments;
    return trial;
  }
  trial.inputs = workload.packets;
  for (const auto& [program, packets] : workload.warm_ups)
    trial.warm_ups.push_back(
        {program.empty() ? contestant.program : program_named(contestant.object, program), packets});
  return trial;
}

std::optional<std::string> run_obstacle(Kernel& kernel, const Contestant& contestant) {
  const LoadResult verdict = kernel.load(contestant.object, {contestant.program}, contestant.setup).front();
  if (!verdict.loaded) return fmt::format("it does not load on kernel {}: {}", kernel.name(), verdict.reason);
  if (runs_on_packets(verdict.type) || is_tracer(contestant)) return std::nullopt;
  return fmt::format("the kernel times no programs of type {}", verdict.type);
}

CountedRuns count_runs(Kernel& kernel, Contestant& contestant, const Workload& workload) try {
  contestant.reached.reset();
  RunProfile profile =
      kernel.count(contestant.object, contestant.program, trial_for(contestant, workload), contestant.setup);
  contestant.reached = profile.reached;
  return {std::move(profile)};
} catch (const CannotRun& obstacle) {
  return {.obstacle = obstacle.what()};
}

}  // namespace bpftrim
