#pragma once

#include "driver/watch/live/live_map.h"

namespace bpftrim {

/// What the hook's programs share with this process: one for each watched map, in a row.
struct HookSlot {
  /// System calls that may have written the map, and have ended.
  std::uint64_t updates = 0;
  /// Whether those clear the guard.
  std::uint64_t is_covered = 0;
};

/// Does in the kernel, for every process, what a control plane must do: it clears the guard when a system call that
/// writes a covered map begins, and again before that returns.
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

  /// The updates of the other watched maps are only counted.
  void cover(const std::set<std::string>& maps);
  /// Since the last call for this map.
  std::uint64_t take_updates(const std::string& map);
  /// A preemptible kernel skips a hook's run if another task was preempted within one on the same CPU. This clears
  /// the guard if that has happened since the last call.
  void make_up_for_skipped_runs();

 private:
  [[nodiscard]] HookSlot& slot(const std::string& map) const;
  void clear_guard() const;

  std::vector<std::string> names_;
  std::shared_ptr<std::uint8_t> guard_;
  std::shared_ptr<std::uint8_t> slots_;
  std::vector<Descriptor> programs_;
  std::vector<Descriptor> links_;
  std::uint64_t skipped_ = 0;
};

}  // namespace bpftrim
