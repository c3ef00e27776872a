#include "kernel/loader/work_count.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <future>
#include <thread>

namespace bpftrim {
namespace {

/// The most that a kernel takes. Only the pages between the kernel and the reader are ever in memory.
constexpr std::uint32_t kLargestLog = UINT32_MAX >> 2;

bool has_fixed_logs() {
  std::array<char, 256> log{};
  const Submission trivial{.type = BPF_PROG_TYPE_SOCKET_FILTER, .insns = kReturnZero};
  return submit(trivial, kLogTotals | kLogFixed, log).error != EINVAL;
}

/// Follows the kernel through a buffer that starts as zeros, and gives back the pages that it has read.
void follow_log(char* log, const std::atomic<bool>& is_complete, LogTally& tally) {
  // The kernel takes back the end of a line now and then, so the reader stays behind.
  constexpr std::size_t kLag = 4096;
  constexpr std::size_t kChunk = std::size_t{1} << 20;
  std::size_t freed = 0;
  for (std::size_t at = 0;;) {
    const bool was_complete = is_complete;
    std::string_view text(log + at, ::strnlen(log + at, std::min<std::size_t>(kChunk, kLargestLog - at)));
    const bool is_all = text.size() < kChunk;
    if (!was_complete) text.remove_suffix(std::min(text.size(), kLag));
    const std::size_t last_end = text.rfind('\n');
    if (is_all || last_end != std::string_view::npos) text = text.substr(0, last_end + 1);
    at += text.size();
    while (!text.empty()) tally.read(take_line(text));
    for (; freed + kChunk <= at; freed += kChunk) ::madvise(log + freed, kChunk, MADV_DONTNEED);
    if (is_all && was_complete) return;
    if (is_all) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace

void WorkTally::visit(std::uint32_t slot, bool is_pruned) {
  if (slot >= by_slot_.size()) return;
  ++by_slot_[slot].visits;
  ++now_;
  if (is_pruned) {
    ++by_slot_[slot].prunes;
  } else if (const int kind = BPF_CLASS(insns_[slot].code); kind == BPF_JMP || kind == BPF_JMP32) {
    turns_.push_back({.slot = slot, .reached = now_, .doubled_when_reached = by_slot_[slot].fork_visits});
  }
}

void WorkTally::resume(std::optional<std::uint32_t> branch) {
  for (; !turns_.empty(); turns_.pop_back()) {
    Turn& turn = turns_.back();
    std::uint32_t& doubled = by_slot_[turn.slot].fork_visits;
    if (turn.resumed != 0) {
      // The cheaper way counts as a whole, in place of what has been counted within it.
      const std::uint32_t first = turn.resumed - turn.reached;
      const std::uint32_t second = now_ - turn.resumed;
      doubled = first < second ? doubled - (turn.doubled_when_resumed - turn.doubled_when_reached) + first
                               : turn.doubled_when_resumed + second;
    } else if (turn.slot == branch) {
      turn.resumed = now_;
      turn.doubled_when_resumed = doubled;
      ++by_slot_[turn.slot].forks;
      return;
    }
  }
}

std::vector<InstructionWork> WorkTally::finish() {
  resume(std::nullopt);
  std::vector<InstructionWork> visited;
  for (std::uint32_t slot = 0; slot < by_slot_.size(); ++slot) {
    if (by_slot_[slot].visits != 0) visited.emplace_back(by_slot_[slot]).place.slot = slot;
  }
  return visited;
}

void LogTally::read(std::string_view text) {
  const LogLine line = read_log_line(text);
  has_begun_ = has_begun_ || line.kind == LogLine::Kind::State;
  joins_states_ = joins_states_ || line.kind == LogLine::Kind::NewPass;
  if (!has_begun_) return;
  const std::optional<std::uint32_t> last = std::exchange(last_, std::nullopt);
  if (line.kind == LogLine::Kind::NewWalk) tally_.resume(std::nullopt);
  if (line.kind == LogLine::Kind::BareState && last && slots_after(insns_[*last], *last).size() == 2)
    open_branches_.push_back(*last);
  const bool is_visit = line.kind == LogLine::Kind::Instruction || line.kind == LogLine::Kind::Pruned;
  if ((!is_visit && line.kind != LogLine::Kind::State) || line.slot >= insns_.size()) return;
  if (!joins_states_) follow_branch(line);
  if (!is_visit) return;
  const bool is_pruned = line.kind == LogLine::Kind::Pruned;
  tally_.visit(line.slot, is_pruned);
  if (!is_pruned) last_ = line.slot;
  may_have_ended_ = is_pruned || is_exit(insns_[line.slot]);
}

/// At this level Linux 5.10 says where a path comes from only if it is pruned at once.
void LogTally::follow_branch(const LogLine& line) {
  if (!std::exchange(may_have_ended_, false)) return;
  // The return from a function is printed like a branch.
  if (line.from && (*line.from >= insns_.size() || is_exit(insns_[*line.from]))) return;
  std::optional<std::uint32_t> branch = line.from;
  if (!open_branches_.empty() &&
      slots_after(insns_[open_branches_.back()], open_branches_.back()).back() == line.slot) {
    branch = branch.value_or(open_branches_.back());
    open_branches_.pop_back();
  }
  if (branch) tally_.resume(branch);
}

std::vector<InstructionWork> count_by_log(const Submission& submission) {
  Submission bare = submission;  // Source lines would only lengthen the log.
  bare.options.line_info = nullptr;
  bare.options.line_info_cnt = 0;
  const Mapping log(Descriptor(), kLargestLog);
  const std::span buffer(static_cast<char*>(log.start()), kLargestLog);
  static const std::uint32_t level = kLogEveryPath | (has_fixed_logs() ? kLogFixed : 0);
  LogTally tally(submission.insns);
  std::atomic<bool> is_complete = false;
  auto reader = std::async(std::launch::async, [&] { follow_log(buffer.data(), is_complete, tally); });
  submit(bare, level, buffer);
  is_complete = true;
  reader.get();
  return tally.finish();
}

}  // namespace bpftrim
