#pragma once

#include <span>
#include <vector>

#include "passes/history/patch.h"

namespace bpftrim {

/// Where the instructions of a function's earlier build are in the present one, as far as its patches show.
class SlotMap {
 public:
  /// `compiled` is the present build, and must outlive the map.
  SlotMap(std::span<const Patch> patches, const TypedCode& compiled);

  /// A guess, for any slot of the earlier build.
  [[nodiscard]] std::uint32_t operator()(std::uint32_t slot) const;

 private:
  struct Match {
    std::int64_t slot = 0;
    std::int64_t shift = 0;
  };

  std::vector<Match> matches_;
  /// By slot of the present build.
  std::vector<bool> starts_block_;
};

}  // namespace bpftrim
