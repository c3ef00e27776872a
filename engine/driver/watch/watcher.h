#pragma once

#include <array>
#include <chrono>
#include <deque>

#include "driver/watch/arming.h"
#include "driver/watch/composition.h"
#include "driver/watch/generation.h"
#include "driver/watch/wiring_follower.h"

namespace bpftrim {

inline double seconds_from(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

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

/// Keeps one attached program, or those of one tc hook, fused and specialized. One thread makes it and calls it. It
/// leaves the originals in charge when it ends.
class Watcher {
 public:
  /// Throws InputError if the program is not attached there, and EnvironmentError if updates would go unseen.
  Watcher(std::vector<Input> inputs, WatchOptions options);

  /// Whether it is time for a cycle: the period is over, or the guard is off. It is cheap.
  [[nodiscard]] bool is_due();
  CycleReport cycle();
  /// Puts the original back, and throws if that fails.
  void finish();

 private:
  /// All that lasts as long as one composition. Its parts refer to each other.
  struct WatchedCode {
    WatchedCode(Composition composed, const WatchOptions& options, const LiveMap& guard);

    const Composition composition;
    Specializer specializer;
    WatchedMaps maps;
    Generator generator;
    WatchPolicy policy;
    /// What every specialization has.
    Specialization base;
    /// What the running program was made for, without the entries. Unset until there was a first attempt.
    std::optional<Specialization> planned;
  };

  [[nodiscard]] double now() const;
  [[nodiscard]] bool merges() const { return placement_->original() == nullptr; }
  [[nodiscard]] bool needs_guard() const;
  [[nodiscard]] bool is_guard_on() const;
  void update_hook();
  void recompose();
  void specialize(CycleReport& report);
  /// These return whether the snapshots of the running generation are out of date.
  bool observe_generation();
  bool observe_maps(CycleReport& report);
  [[nodiscard]] Specialization desired_specialization() const;
  void respecialize(Specialization wanted, CycleReport& report);
  std::optional<Generation> generate(Specialization wanted);
  void swap_in(std::optional<Generation> next, CycleReport& report);
  void arm_generation();
  [[nodiscard]] const LiveProgram* occupant() const {
    return generation_ ? &generation_->program() : placement_->original();
  }
  void measure(CycleReport& report);
  void describe(CycleReport& report);

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const std::vector<Input> inputs_;
  const WatchOptions options_;
  const std::unique_ptr<Placement> placement_;
  const SharedGuard guard_;
  ChangeNotice notice_;
  WiringFollower wiring_;
  /// Null while no program of the hook can be merged.
  std::unique_ptr<WatchedCode> code_;
  std::map<std::string, std::string> unfused_;

  std::optional<Generation> generation_;
  /// The last few, which the kernel may still have.
  std::deque<std::uint32_t> generation_ids_;
  /// The guard's value while it is on. The upper half counts compositions, and the lower half generations.
  std::uint32_t version_;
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
