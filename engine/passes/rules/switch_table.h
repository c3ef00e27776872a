#pragma once

#include <map>

#include "passes/step_acceptor.h"

namespace bpftrim {

/// Blocks that only test one value and set constants, as a table from that value to what comes of it.
struct SwitchTable {
  /// Where the code goes on, and the constants that it has set in live registers.
  struct Outcome {
    Position exit = 0;
    std::map<Reg, std::uint64_t> constants;
    bool operator==(const Outcome&) const = default;
  };
  /// The values from `low` to `high`, which may wrap around.
  struct Row {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    std::size_t outcome = 0;
    /// What the old code takes for `low`.
    double time = 0;
  };

  Position begin = 0;
  /// The first holds `begin`.
  std::vector<BlockId> blocks;
  int slots = 0;
  Reg subject = kNoReg;
  RegSet read = 0;
  RegSet written = 0;
  /// The bytes of the subject that count, and whether those above may be anything.
  int size = 8;
  bool has_garbage = false;
  /// The registers that hold a known constant at `begin`.
  std::map<Reg, std::uint64_t> known;
  std::vector<Outcome> outcomes;
  std::vector<Row> rows;
};

/// The largest table that starts at `begin`. It rests on samples, and may be wrong.
std::optional<SwitchTable> switch_table(const StepAcceptor& acceptor, Position begin);

}  // namespace bpftrim
