#pragma once

#include "driver/watch/live/update_hook.h"

namespace bpftrim {

/// How changes come to turn the guard off: by a control plane that announces them, or else by the hook, which is
/// attached only once something needs it.
class ChangeNotice {
 public:
  /// With `merges`, changes of tc hooks count too. Throws EnvironmentError if those would go unseen.
  ChangeNotice(LiveMap guard, bool is_announced, bool merges);

  /// Why a write to a program array might not turn the guard off, if it might not.
  std::optional<std::string> unseen_slot_writes(bool is_vouched);
  /// Takes these in place of the ones so far. Throws EnvironmentError if updates of the `maps` would go unseen.
  void watch(LiveMaps maps, LiveMaps arrays);

  // As in `UpdateHook`. Without the hook they do nothing.
  void cover(const std::set<std::string>& maps);
  std::uint64_t take_updates(const std::string& map) { return hook_ ? hook_->take_updates(map) : 0; }
  void make_up_for_skipped_runs();

 private:
  /// Attaches the hook unless it is. Returns why it cannot be.
  std::optional<std::string> start_hook();

  LiveMap guard_;
  bool is_announced_;
  bool merges_;
  std::optional<UpdateHook> hook_;
  std::optional<std::string> hook_problem_;
};

}  // namespace bpftrim
