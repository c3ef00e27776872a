#pragma once

#include <map>
#include <span>

#include "passes/history/patch.h"

namespace bpftrim {

/// Where the instructions of a function's earlier build are in the present one, as far as its patches show.
class SlotMap {
 public:
  /// `compiled` is the present build.
  SlotMap(std::span<const Patch> patches, const TypedCode& compiled);

  /// A guess, for any slot of the earlier build.
  [[nodiscard]] std::uint32_t operator()(std::uint32_t slot) const;

 private:
  /// By the first slot of each stretch that has moved as a whole: how far.
  std::map<std::int64_t, std::int64_t> shifts_{{0, 0}};
};

}  // namespace bpftrim
