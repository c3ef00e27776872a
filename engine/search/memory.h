#pragma once

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "search/gate.h"

namespace bpftrim {

/// What one run has learnt, for all of its threads and functions.
class SearchMemory {
 public:
  /// Keeps a step, from this run or an earlier one, to be proposed wherever its old lines stand again.
  void remember(const LandedStep& landed);
  /// Proposes the steps whose last old line is the one at `at`.
  bool recall(Gate& gate, Position at) const;

  /// Notes that the windows with this key need not be searched in this way again. False if that was known.
  bool exhaust(std::uint64_t window, std::uint64_t way);
  [[nodiscard]] bool is_exhausted(std::uint64_t window, std::uint64_t way) const;

  VerdictCache verdicts;

 private:
  mutable std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::vector<std::shared_ptr<const LandedStep>>> steps_;
  std::unordered_set<std::uint64_t> remembered_;
  std::unordered_set<std::uint64_t> searched_;
};

}  // namespace bpftrim
