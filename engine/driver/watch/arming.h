#pragma once

#include <filesystem>

#include "driver/watch/live/live_map.h"

// include/bpftrim/guard.h, for the engine.

namespace bpftrim {

struct ArmingResult {
  enum class State : std::uint8_t { Armed, Differs, FrozenDiffers, Overtaken, Off, NotSpecialized };

  State state = State::Armed;
  /// The one that differs. If it is armed: one whose site guard stays off, if there is any.
  std::string map;
};

/// The guard, in memory. Failures throw EnvironmentError.
class SharedGuard {
 public:
  explicit SharedGuard(LiveMap map);
  /// The one that is pinned at `path`, which is made if there is none. Without a path, a new one.
  static SharedGuard open(const std::filesystem::path& path);

  [[nodiscard]] const LiveMap& map() const { return map_; }
  [[nodiscard]] std::uint32_t value() const;
  /// Returns when the runs that found it on have ended.
  void clear() const;
  /// Turns it off, and returns the token for `arm`.
  [[nodiscard]] std::uint32_t begin_arming() const;
  /// For code that has no maps for `arm` to compare. False if the token has been taken away.
  [[nodiscard]] bool finish_arming(std::uint32_t token, std::uint32_t version) const;

 private:
  [[nodiscard]] std::uint32_t* word() const { return reinterpret_cast<std::uint32_t*>(memory_.get()); }

  LiveMap map_;
  std::shared_ptr<std::uint8_t> memory_;
};

/// `maps` has those of the specialized object. With a `token` of zero it begins by itself.
ArmingResult arm(const LiveMaps& maps, std::uint32_t token);

}  // namespace bpftrim
