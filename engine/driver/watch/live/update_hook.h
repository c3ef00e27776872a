#pragma once

#include <functional>

#include "driver/watch/live/live_map.h"

namespace bpftrim {

/// What the hook's programs share with this process: one for each watched map, in a row.
struct HookSlot {
  /// Zero after the last.
  std::uint64_t map_id = 0;
  /// System calls that may have written the map, and have ended.
  std::uint64_t updates = 0;
  /// Whether those clear the guard.
  std::uint64_t is_covered = 0;
};

/// Does in the kernel, for every process, what a control plane must do: it clears the guard when a system call that
/// writes a covered map begins, and again before that returns. It does the same around the commands that
/// attach and detach programs.
///
/// It also clears the guard when the thread that made it ends, which the kernel reports before it closes the thread's
/// descriptors and so removes the hook. Only that thread may arm. Then the guard is never on without the hook.
class UpdateHook {
 public:
  /// Throws EnvironmentError, with the cause, if the kernel offers no such hook.
  UpdateHook(const LiveMap& guard, const LiveMaps& watched);
  UpdateHook(const UpdateHook&) = delete;
  UpdateHook& operator=(const UpdateHook&) = delete;
  ~UpdateHook();

  /// Takes these maps in place of the watched ones. If they are others, it clears the guard.
  void watch(const LiveMaps& watched);
  /// Adds the ways to change a tc hook that do not pass the `bpf` system call: netlink, and the last close of a link.
  void watch_tc();
  /// The updates of the other watched maps are only counted.
  void cover(const std::set<std::string>& maps);
  /// Since the last call for this map.
  std::uint64_t take_updates(const std::string& map);
  /// A preemptible kernel skips a hook's run if another task was preempted within one on the same CPU. This clears
  /// the guard if that has happened since the last call.
  void make_up_for_skipped_runs();

 private:
  [[nodiscard]] HookSlot& slot(std::size_t index) const;
  void surround(const char* function, std::uint32_t type_id, const std::function<std::string(bool is_exit)>& code);
  void clear_guard() const;

  LiveMap guard_map_;
  /// The slot of each watched map. One map may have several names.
  std::map<std::string, std::size_t> places_;
  std::shared_ptr<std::uint8_t> guard_;
  std::shared_ptr<std::uint8_t> slots_;
  std::vector<Descriptor> programs_;
  std::vector<Descriptor> links_;
  std::uint64_t skipped_ = 0;
};

}  // namespace bpftrim
