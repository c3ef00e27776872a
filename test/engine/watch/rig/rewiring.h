#pragma once

#include <deque>
#include <random>

#include "watch/rig/stage.h"

// Applications that keep changing which of `relay.c`'s programs run.

namespace bpftrim {

/// The marks of the programs that a packet meets, in order.
using TrailMarks = std::vector<std::uint16_t>;

class Rewiring {
 public:
  /// The marks are 1, 2 and so on. This last one is the stranger's.
  static constexpr std::uint16_t kStranger = 7;
  static constexpr std::uint16_t kLabelOffset = 100;

  /// A change that is chosen and not yet made. `marks` already shows its outcome.
  using Change = std::function<void()>;

  Rewiring(const Bytes& object, const Bytes& stranger, const std::function<void(bpf_object*)>& load_first);
  virtual ~Rewiring() = default;

  /// It always leads to other marks.
  virtual Change choose() = 0;
  [[nodiscard]] virtual TrailMarks marks() const = 0;
  /// Whether a line of `watch --json` shows as much fused or merged as can be.
  [[nodiscard]] virtual bool is_caught_up(const std::string& line) const = 0;
  /// Whether that is anything.
  [[nodiscard]] virtual bool can_be_fused() const = 0;

 protected:
  StagedObject& load_with(std::uint16_t mark) { return loads_.at(mark - 1); }
  std::uint32_t below(std::size_t count) { return random_() % count; }

 private:
  std::deque<StagedObject> loads_;
  std::mt19937 random_{1};
};

/// The entry is attached at `place`, and the slots of its stages are replaced, emptied and filled. At
/// "tcx-merged", another program follows it.
std::unique_ptr<Rewiring> changing_slots(const Bytes& object, const Bytes& stranger, const std::string& place);
/// Programs come, go and are replaced on the far end, in every way that `place` has.
std::unique_ptr<Rewiring> changing_attachments(const Bytes& object, const Bytes& stranger, const std::string& place);

}  // namespace bpftrim
