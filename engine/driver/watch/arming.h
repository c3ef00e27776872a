#pragma once

#include <filesystem>

#include "driver/watch/live/live_map.h"
#include "elf/object.h"

// include/bpftrim/guard.h, for the engine.

namespace bpftrim {

struct ArmingResult {
  enum class State : std::uint8_t { Armed, Differs, FrozenDiffers, Overtaken };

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

 private:
  [[nodiscard]] std::uint32_t* word() const { return reinterpret_cast<std::uint32_t*>(memory_.get()); }

  LiveMap map_;
  std::shared_ptr<std::uint8_t> memory_;
};

/// `maps` has those of the specialized object. With a `token` of zero it begins by itself.
ArmingResult arm(const LiveMaps& maps, std::uint32_t token);

/// Clears the guard in a folder of pins, whichever object it belongs to. Returns false if there is none.
bool disarm_pins(const std::filesystem::path& folder);

/// The maps of a specialized object that is loaded, from a folder in which each is pinned under its name. No one else
/// can arm them by this class meanwhile.
class PinnedObject {
 public:
  /// Throws InputError if a map is missing, or they are those of another object.
  PinnedObject(const Object& object, const std::filesystem::path& folder);

  /// Tries again a few times if updates overtake it.
  [[nodiscard]] ArmingResult arm() const;

 private:
  Descriptor lock_;
  LiveMaps maps_;
};

}  // namespace bpftrim
