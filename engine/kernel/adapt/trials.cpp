// The part of the adapter that is for running programs.

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <array>

#include "bpf/helpers.h"
#include "elf/file/slot.h"
#include "kernel/adapt/adapter.h"

namespace bpftrim {
namespace {

/// The helpers and kfuncs that a function calls, by slot.
std::map<std::size_t, std::string> kernel_calls(const Object& object, const Unit& unit) {
  std::map<std::size_t, std::string> calls;
  for (std::uint64_t at = 0; at < unit.code.size(); at += kSlotSize) {
    if (const RawSlot slot = slot_at(unit.code, at); slot.calls(Callee::Helper))
      calls[at / kSlotSize] = helper_name(slot.imm);
  }
  for (const auto& [at, symbol] : unit.externs) {
    if (slot_at(unit.code, at).is_call()) calls[at / kSlotSize] = object.image().symbols[symbol].name;
  }
  return calls;
}

/// The verifier replaces these kfuncs by a move.
bool is_cast(const std::string& name) { return name == "bpf_rdonly_cast" || name == "bpf_cast_to_kern_ctx"; }

/// Whether a call by a tracing program may change a process or the kernel. Linux gets no new helpers, so those that do
/// can be listed. Of kfuncs, the harmless ones are.
bool may_act_on_machine(const std::string& name, bool is_kfunc) {
  constexpr std::array kActingHelpers{"bpf_probe_write_user", "bpf_send_signal", "bpf_override_return"};
  constexpr std::array kHarmlessKfuncs{"bpf_iter_", "bpf_dynptr_", "bpf_rcu_read_", "bpf_obj_",
                                       "bpf_list_", "bpf_rbtree_", "bpf_refcount_", "bpf_str",
                                       "bpf_task_", "bpf_cgroup_", "bpf_cpumask_",  "bpf_preempt_"};
  const auto starts_name = [&](const char* start) { return name.starts_with(start); };
  if (!is_kfunc) return std::ranges::any_of(kActingHelpers, starts_name);
  return !is_cast(name) && (std::ranges::none_of(kHarmlessKfuncs, starts_name) || starts_name("bpf_task_work"));
}

/// A target is loaded with the type of its caller, since its own section may not tell one.
void require_same_hook(const Function& entry, const Function& target) {
  const Hook own = entry.environment.hook;
  const Hook other = target.environment.hook;
  if (own != other && own != Hook::Unknown && other != Hook::Unknown)
    throw CannotRun(fmt::format("{} cannot tail-call {}, which is of another type", entry.name, target.name));
}

/// "vfs_read" of "kprobe/vfs_read+4", and "sched_switch" of "tp/sched/sched_switch".
std::string hook_named_by(const Function& function, const ProgramSpec& program) {
  const std::string& text = program.target.empty() ? function.section : program.target;
  const std::string name = text.substr(text.find_last_of("/:") + 1);
  return name.substr(0, name.find('+'));
}

}  // namespace

std::vector<std::vector<MapSlot>> Adapter::program_slots(const Trial& trial) const {
  std::vector<std::vector<MapSlot>> slots(maps_.size());
  for (std::size_t index = 0; index < maps_.size(); ++index) {
    if (maps_[index].type != BPF_MAP_TYPE_PROG_ARRAY) continue;
    if (!trial.slots) {
      slots[index] = maps_[index].slots;
      continue;
    }
    for (const ProgramSlot& slot : *trial.slots) {
      if (slot.map == maps_[index].name) slots[index].push_back({slot.key, static_cast<std::uint32_t>(slot.program)});
    }
  }
  return slots;
}

std::set<std::size_t> Adapter::maps_to_run(std::size_t program, bool is_traced) {
  const std::string& name = object_.function(program).name;
  if (const auto reason = obstacle(program)) throw CannotRun(fmt::format("{} does not load: {}", name, *reason));
  if (describe_program(object_, program, setup_.types).is_extension())
    throw CannotRun(fmt::format("{} replaces a function of another program, and does not run by itself", name));
  Reach reach;
  extend(reach, program);
  if (reach.has_stub) throw CannotRun(fmt::format("{} calls a stub, which is only for loading", name));
  reach.subprograms.insert(program);
  for (const std::size_t function : is_traced ? reach.subprograms : std::set<std::size_t>()) {
    const Unit& unit = units_.at(function);
    for (const auto& [slot, callee] : kernel_calls(object_, unit)) {
      if (may_act_on_machine(callee, std::ranges::count(unit.externs, slot * kSlotSize, &Unit::Link::offset) > 0))
        throw CannotRun(fmt::format("{} is not run, since it calls {}, which may act on this machine", name, callee));
    }
  }
  return reach.maps;
}

Job Adapter::trial_job(std::size_t program, Trial trial, std::size_t guess, std::vector<std::size_t>& programs) {
  std::vector<MapSpec> maps = maps_with(guess);
  for (MapSpec& map : maps) {
    if (map.type == BPF_MAP_TYPE_PROG_ARRAY) map.slots.clear();
  }
  for (MapEntry& entry : trial.entries) {  // The setup has the last word, also over a dump of a whole section.
    const auto map = std::ranges::find(maps_, entry.map, &MapSpec::name);
    if (map != maps_.end() && entry.value.size() == map->value_size) set_globals(*map, entry.value);
  }
  const std::vector<std::vector<MapSlot>> slots = program_slots(trial);
  programs.clear();
  const auto position_of = [&](std::size_t function) {
    if (std::ranges::count(programs, function) == 0) programs.push_back(function);
    return static_cast<std::uint32_t>(std::ranges::find(programs, function) - programs.begin());
  };
  std::vector<std::uint32_t> roots;
  const auto add_chain = [&](std::size_t entry) {
    const std::uint32_t root = position_of(entry);
    for (; roots.size() < programs.size(); roots.push_back(root)) {
      for (const std::size_t index : maps_to_run(programs[roots.size()], trial.arguments.has_value())) {
        if (!maps[index].slots.empty()) continue;
        for (const MapSlot& slot : slots[index]) {
          require_same_hook(object_.function(entry), object_.function(slot.target));
          maps[index].slots.push_back({slot.key, position_of(slot.target)});
        }
      }
    }
    return root;
  };
  add_chain(program);
  for (WarmUp& warm_up : trial.warm_ups) {
    const Function& function = object_.function(warm_up.program);
    if (function.environment.hook == Hook::Numbers || function.environment.hook == Hook::Other)
      throw InputError(fmt::format("the warm-up's program {} takes no packets", function.name));
    warm_up.program = add_chain(warm_up.program);
  }

  Job job = make_job(programs, std::move(maps), std::move(trial));
  job.roots = std::move(roots);
  job.hook = hook_named_by(object_.function(program), job.programs.front());
  return job;
}

RunProfile Adapter::profile(const Job& job, const std::vector<std::size_t>& programs, const JobResult& result) const {
  RunProfile profile;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const auto& [is_warmed_up, first, steady] = result.counts.at(i);
    if (is_warmed_up || first.at(0) > 0 || steady.at(0) > 0) profile.reached.insert(programs[i]);
    if (job.roots.at(i) != 0) continue;
    for (const auto& [start, function] : function_starts(programs[i], result.walks.at(i))) {
      RunCounts& counts = profile.functions[function];
      counts.resize(object_.function(function).slots);
      // The path of a flow's first packet is not cold, though a repeated capture takes it only once.
      for (std::size_t slot = 0; slot < counts.size() && start + slot < steady.size(); ++slot)
        counts[slot] += (first[start + slot] + steady[start + slot]) / 2;
      for (const auto& [slot, callee] : kernel_calls(object_, units_.at(function))) {
        if (start + slot < steady.size() && steady[start + slot] > 0 && !is_cast(callee))
          profile.calls[callee] += steady[start + slot];
      }
    }
  }
  return profile;
}

}  // namespace bpftrim
