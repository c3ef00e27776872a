#pragma once

#include <map>
#include <optional>
#include <vector>

#include "bpf/pruning.h"
#include "passes/lines.h"

namespace bpftrim {

/// How a repeat, the guest, matches the code that could run in its place, the host's.
struct RepeatMatch {
  struct Pair {
    Position host = 0;
    Position guest = 0;
  };
  /// An edge of the host that leaves the matched lines, and where each of the two goes on.
  struct WayOut {
    Edge edge;
    Pair target;
  };

  /// Lines of the seeds' blocks that can run directly before the seeds, the last one first.
  std::vector<Pair> lead;
  /// The seeds, and the lines that only they lead to. Each comes after all that lead to it.
  std::vector<Pair> body;
  std::vector<WayOut> ways_out;
  int slots = 0;
  /// How many paths lead through the body.
  int paths = 0;
};

/// Matches code around two lines, the seeds. It looks through jumps, so the order of blocks does not matter.
class RepeatMatcher {
 public:
  enum class Registers : std::uint8_t { Same, Renamed };

  /// The view must outlive it.
  RepeatMatcher(const View& view, const Rules& rules);

  /// Sets of calls and branches that may be the seeds of repeats. In each, those that run most often come first.
  [[nodiscard]] std::vector<std::vector<Position>> seed_classes() const;
  /// Whether two lines lie in the same loops, and one round passes at most one. Joining them then closes no loop.
  [[nodiscard]] bool are_exclusive(Position a, Position b) const;

  /// The match that promises most, or else one of just the host's lines in `model`.
  [[nodiscard]] std::optional<RepeatMatch> match(RepeatMatch::Pair seeds, Registers registers,
                                                 const RepeatMatch* model = nullptr) const;

 private:
  class Growth;

  [[nodiscard]] bool leads_to(BlockId from, BlockId to) const { return (ahead_[from][to / 64] >> to % 64 & 1) != 0; }
  [[nodiscard]] Position next_line(Edge edge) const;
  void trace_blocks();

  const View& view_;
  Rules rules_;
  /// By line: how many edges lead to it, through any jumps.
  std::vector<int> entries_;
  /// By line: numbers that sum to zero over lines which hold every shape that a loader looks for wholly or not at all.
  std::vector<int> ties_;
  /// By block: a bit for itself and each block that it leads to without a back edge, and a name for its loops.
  std::vector<std::vector<std::uint64_t>> ahead_;
  std::vector<std::uint64_t> loops_;
};

}  // namespace bpftrim
