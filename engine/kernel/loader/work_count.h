#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernel/loader/syscalls.h"

// Two ways to learn where the verifier's work goes. Both report to one tally, in slots of the linked program.

namespace bpftrim {

/// Takes the verifier's walk, one step at a time.
class WorkTally {
 public:
  explicit WorkTally(std::span<const bpf_insn> insns) : insns_(insns), by_slot_(insns.size()) {}

  /// Ignores a slot that the program does not have.
  void visit(std::uint32_t slot, bool is_pruned);
  /// A path has ended, and the verifier takes up the second way of this branch. Without one, it starts anew.
  void resume(std::optional<std::uint32_t> branch);

  /// Ends the walk.
  std::vector<InstructionWork> finish();

 private:
  /// A jump or a call on the current path. Times are counts of visits.
  struct Turn {
    std::uint32_t slot = 0;
    std::uint32_t reached = 0;
    /// When its second way was taken up, if it was.
    std::uint32_t resumed = 0;
    /// The slot's `fork_visits` at those two times. In a loop, either way can pass the same branch again.
    std::uint32_t doubled_when_reached = 0;
    std::uint32_t doubled_when_resumed = 0;
  };

  std::span<const bpf_insn> insns_;
  std::vector<InstructionWork> by_slot_;
  std::vector<Turn> turns_;
  std::uint32_t now_ = 0;
};

/// Sums a log of level 2, which has a line for every visit.
class LogTally {
 public:
  explicit LogTally(std::span<const bpf_insn> insns) : insns_(insns), tally_(insns) {}

  void read(std::string_view text);
  std::vector<InstructionWork> finish() { return tally_.finish(); }

 private:
  void follow_branch(const LogLine& line);

  std::span<const bpf_insn> insns_;
  WorkTally tally_;
  /// The instruction on the line before.
  std::optional<std::uint32_t> last_;
  /// Newer kernels list the instructions in the passes before the walk, which begins with a state.
  bool has_begun_ = false;
  /// Then the log does not tell what follows from a branch.
  bool joins_states_ = false;
  bool may_have_ended_ = false;
  /// The branches whose second way is still to come, as far as Linux 5.10 shows them.
  std::vector<std::uint32_t> open_branches_;
};

/// Verifies a program with a log of level 2, and sums that while the kernel writes it. A kernel writes at most 1 GiB,
/// and the result covers what fits.
std::vector<InstructionWork> count_by_log(const Submission& submission);

/// Watches the verifier through programs that are attached to it, so it is only for bpftrim's own guests.
class WorkProbe {
 public:
  /// Throws Refusal if the kernel lacks what that takes.
  WorkProbe();

  /// The work of the one verification since the last call, or since `forget`. Nothing if the records have too many
  /// gaps.
  std::vector<InstructionWork> take(std::span<const bpf_insn> insns);
  void forget();

 private:
  Descriptor map_;
  Mapping records_;
  std::vector<Descriptor> links_;
};

}  // namespace bpftrim
