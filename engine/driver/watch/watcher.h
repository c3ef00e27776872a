#pragma once

#include <array>
#include <chrono>

#include "driver/watch/arming.h"
#include "driver/watch/attach_point.h"
#include "driver/watch/generation.h"
#include "driver/watch/live/update_hook.h"
#include "driver/watch/watched_maps.h"

namespace bpftrim {

struct WatchOptions {
  WatchTarget target;
  MapClaims claims;
  /// Where the guard is pinned that the control plane clears. Without it, a hook in the kernel does that.
  std::filesystem::path guard;
  /// In seconds.
  double period = 1;
  double optimizer_seconds = 0.15;
};

struct CycleReport {
  enum class Action : std::uint8_t {
    Kept,
    Rearmed,
    Swapped,
    Restored,  ///< Nothing pays, so the original runs again.
  };
  static constexpr std::array kActionNames{"kept", "rearmed", "swapped", "restored"};

  /// A slot of a program array whose program the running generation holds.
  struct FusedSlot {
    std::string map;
    std::uint32_t index = 0;
    std::string program;
  };

  /// An attached program, or the target of a tail call, that none of the objects holds.
  struct ForeignProgram {
    std::uint32_t id = 0;
    std::string name;
    /// A hook such as "tc-ingress", or a slot such as "jumps:3".
    std::string place;
    bool operator==(const ForeignProgram&) const = default;
  };

  int number = 0;
  Action action = Action::Kept;
  /// The maps that the control plane has written since the last cycle.
  std::set<std::string> updated;
  /// What runs now. Zero is the original.
  int generation = 0;
  /// Whether its specialized code was on when the cycle ended.
  bool is_armed = false;
  int open_samplers = 0;
  double seconds = 0;
  /// The sites that have new code, with the specializer's estimates.
  std::vector<SpecializationReport::Site> sites;
  std::vector<FusedSlot> fused;
  /// The attached programs whose work the generation does, in their order. Empty unless it stands in front of them.
  std::vector<std::string> merged;
  std::vector<ForeignProgram> foreign;
  /// The mean time of a run before this cycle, and that of the original, if the kernel keeps statistics.
  std::optional<double> measured_nanoseconds;
  std::optional<double> original_nanoseconds;
  /// Maps that are newly left alone and back-offs that begin, a sentence each.
  std::vector<std::string> notes;
};

/// Keeps one attached program specialized. One thread makes it and calls it. It puts the original back when it ends.
class Watcher {
 public:
  /// Throws InputError if the program is not attached there, and EnvironmentError if updates would go unseen.
  Watcher(Input input, WatchOptions options);

  /// Whether it is time for a cycle: the period is over, or the guard is off. It is cheap.
  [[nodiscard]] bool is_due();
  CycleReport cycle();
  /// Puts the original back, and throws if that fails.
  void finish();

 private:
  [[nodiscard]] double now() const;
  [[nodiscard]] bool is_guard_on() const;
  void start_hook();
  /// These return whether the snapshots of the running generation are out of date.
  bool observe_generation();
  bool observe_maps(CycleReport& report);
  [[nodiscard]] Specialization desired_specialization() const;
  void respecialize(Specialization wanted, CycleReport& report);
  std::optional<Generation> generate(Specialization wanted);
  void arm_generation();
  void measure(CycleReport& report);
  void describe(CycleReport& report);

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Input input_;
  const WatchOptions options_;
  Specializer specializer_;
  AttachPoint attach_point_;
  const LiveMaps live_maps_;
  WatchedMaps maps_;
  const SharedGuard guard_;
  std::optional<UpdateHook> hook_;
  Generator generator_;
  WatchPolicy policy_;
  /// What every specialization has.
  Specialization base_;

  std::optional<Generation> generation_;
  /// What the running program was made for, without the entries.
  Specialization planned_;
  bool is_outdated_ = false;
  bool was_armed_ = false;
  int cycles_ = 0;
  int generations_ = 0;
  double last_start_ = 0;
  double last_end_ = 0;
  double generation_seconds_ = 0;
  RunCounters counted_;
  std::map<std::string, std::string> told_;
};

}  // namespace bpftrim
