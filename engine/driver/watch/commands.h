#pragma once

#include "driver/command.h"
#include "driver/watch/watcher.h"

namespace bpftrim {

struct WatchRequest {
  FilePaths objects;
  WatchOptions options;
  std::optional<double> duration;
  std::optional<unsigned> cycles;
  /// Has the kernel time all programs.
  bool stats = false;
  /// For `WatchService`, or empty.
  std::filesystem::path metrics;
  /// Only puts back the original that a killed watch has left pinned, and runs no cycle.
  bool detach = false;
};

/// The command `watch`. It runs cycles until the limit of the request, or until a signal asks to end. Those signals
/// stay blocked. Returns true if the request was to detach, and there was an original to put back.
bool watch_program(const WatchRequest& request, const std::function<void(const CycleReport&)>& on_cycle);

struct ArmRequest {
  /// Exactly one.
  FilePaths objects;
  /// A folder in which each map of the loaded object is pinned under its name.
  std::filesystem::path pins;
  bool off = false;
};

/// The command `arm`. It locks the folder against a second one, and tries again a few times if updates overtake it.
/// Throws InputError if a map is missing, or the maps are those of another object.
ArmingResult arm_object(const ArmRequest& request, const Frontend& frontend);

}  // namespace bpftrim
