#pragma once

#include <linux/bpf.h>

#include <cstdint>
#include <vector>

// The programs of the update hook.

namespace bpftrim {

/// One for each watched map, in a row.
struct HookSlot {
  /// System calls that may have written the map, and have ended.
  std::uint64_t updates = 0;
  /// Whether those clear the guard.
  std::uint64_t is_covered = 0;
};

/// The way from a task to the id of one of its maps, as offsets in the running kernel's structures.
struct DescriptorPath {
  std::int32_t task_files = 0;
  std::int32_t files_table = 0;
  std::int32_t table_array = 0;
  std::int32_t file_private = 0;
  std::int32_t map_id = 0;
};

struct HookPlan {
  int guard_fd = -1;
  int slots_fd = -1;
  std::vector<std::uint32_t> map_ids;
  /// The thread that arms, as the first PID namespace numbers it.
  std::int32_t owner = 0;
  DescriptorPath path;
};

using HookCode = std::vector<bpf_insn>;

/// For the entry or the exit of `__sys_bpf`.
HookCode system_call_code(const HookPlan& plan, bool is_exit);
/// For the tracepoint `sched_process_exit`: clears the guard when the owner ends.
HookCode owner_exit_code(const HookPlan& plan);
/// Returns the number of the thread that runs it.
HookCode thread_number_code();

}  // namespace bpftrim
