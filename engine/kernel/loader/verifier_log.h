#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/kernel.h"

// The one reader of the verifier's log, for Linux 5.10 and later. Slots are those of the linked program.

namespace bpftrim {

/// What a line of the log says about the verifier's walk.
struct LogLine {
  enum class Kind : std::uint8_t {
    Other,
    /// "7: (b7) r0 = 0", since Linux 5.17 followed by "; R0_w=0".
    Instruction,
    /// "7: R0=0 R10=fp0", before the instruction at that slot.
    State,
    /// "7: safe": an earlier state covers this one.
    Pruned,
    /// " R0=inv0 R10=fp0". Linux 5.10 prints it after a branch, and for some accesses with the state before them.
    BareState,
    /// One function that is verified on its own ends, or another begins.
    NewWalk,
    /// "from -1 to 0: ...", from a verifier that joins states, and does not follow one path after the other.
    NewPass,
  };
  Kind kind = Kind::Other;
  std::uint32_t slot = 0;
  /// For "from 3 to 7: ...", the branch whose other way the verifier takes up here.
  std::optional<std::uint32_t> from;
  std::string_view state;
  bool is_branch = false;
  /// Newer kernels put the state at a branch's target on the line of the branch.
  std::string_view next_state;
};

/// Removes the first line from `log`, and returns it without its end.
std::string_view take_line(std::string_view& log);

LogLine read_log_line(std::string_view line);

/// Sets `path` and `path_start` from a log of level 1, from which the verifier erases each path that ends well.
void read_path(std::string_view log, LoadResult& refusal);

/// The line that says why the verifier refused. Empty if there is none.
std::string complaint(std::string_view log);

/// The count of verified instructions, or zero if the log does not reach as far as its totals.
std::uint32_t processed_instructions(std::string_view log);

/// The last `count` lines that are not blank.
std::string log_tail(std::string_view log, std::size_t count = 40);

}  // namespace bpftrim
