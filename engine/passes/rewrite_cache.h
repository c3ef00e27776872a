#pragma once

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "passes/stochastic/window_pattern.h"

namespace bpftrim {

/// What one run has learnt, for all of its threads and functions.
class RewriteCache {
 public:
  /// Keeps a step, from this run or an earlier one, to be proposed wherever its old lines stand again. The hunks
  /// have positions, of which only the distances count.
  void remember(const std::string& name, std::vector<Patch::Hunk> hunks);
  void remember(const LandedStep& landed);
  /// Proposes the steps whose last old line is the one at `at`.
  bool recall(StepAcceptor& acceptor, Position at) const;

  /// Keeps a better body for all windows of this pattern.
  void learn(const WindowPattern& pattern, CodeView body);
  /// Whether a window that ends in this instruction may have a learnt peephole.
  [[nodiscard]] bool has_peephole_for(const Insn& last) const;
  /// What was learnt for the pattern, in its window's own registers and offsets.
  [[nodiscard]] std::optional<Code> peephole_for(const WindowPattern& pattern) const;

  /// Notes that the windows with this key need not be searched in this way again.
  void exhaust(std::uint64_t window, std::uint64_t way);
  [[nodiscard]] bool is_exhausted(std::uint64_t window, std::uint64_t way) const;

  VerdictCache verdicts;

 private:
  mutable std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::vector<std::shared_ptr<const Patch>>> steps_;
  std::unordered_set<std::uint64_t> remembered_;
  std::unordered_set<std::uint64_t> searched_;
  std::unordered_map<std::uint64_t, Code> peepholes_;
  std::unordered_set<std::uint64_t> peephole_ends_;
};

}  // namespace bpftrim
