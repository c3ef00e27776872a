// A log of every path makes verification about a hundred times as dear, which under emulation means minutes. So a guest
// watches its verifier instead, through two functions that every kernel since 5.10 has:
//
// - `check_reg_arg` is called for each instruction that names a register, which is all but `goto` and some exits.
// - `pop_stack` is called where a path ends, to take up the second way of the latest open branch.
//
// A program on each of them notes the verifier's position in an array, at the index that the verifier's own count of
// instructions has reached. The array is then the walk, in order. A record also names the instruction before it, which
// fills the gaps that `goto` leaves.

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <limits>

#include "kernel/loader/kernel_types.h"
#include "kernel/loader/work_count.h"

namespace bpftrim {
namespace {

/// Slots are stored plus one, so that zero stands for none.
struct ProbeRecord {
  std::uint32_t slot = 0;
  std::uint32_t previous = 0;
  /// Where the path ended, and the branch and its second way that the verifier then took up.
  std::uint32_t end = 0;
  std::uint32_t branch = 0;
  std::uint32_t target = 0;
  std::uint32_t padding = 0;
};

/// The verifier gives up at its 1,000,001st instruction, and counts from 1.
constexpr std::uint32_t kProbeRecords = 1'000'002;
/// No more instructions than this follow each other without a record, unless the walk is over.
constexpr std::size_t kLongestGap = 64;
constexpr std::size_t kRecordsPerGuess = 20;

/// One word of the verifier's state, and the field of the record that it goes to.
struct ProbedWord {
  std::size_t field = 0;
  const char* member = nullptr;
  /// It is a member of the latest open branch, and not of the environment.
  bool is_of_branch = false;
};

std::int16_t verifier_offset(const char* type, const char* member) {
  const std::uint32_t offset = kernel_member_offset(type, member);
  if (offset > std::numeric_limits<std::int16_t>::max()) throw Refusal("the verifier's state is too large to watch");
  return static_cast<std::int16_t>(offset);
}

/// Copies the words to the current record, unless the first of them is there already.
std::vector<bpf_insn> recorder(const Descriptor& map, std::span<const ProbedWord> words) {
  constexpr const char* kEnvironment = "bpf_verifier_env";
  constexpr std::uint8_t kLoadWord = BPF_LDX | BPF_MEM | BPF_W;
  constexpr std::uint8_t kLoadPointer = BPF_LDX | BPF_MEM | BPF_DW;
  constexpr std::uint8_t kStoreWord = BPF_STX | BPF_MEM | BPF_W;
  constexpr std::uint8_t kAddNumber = BPF_ALU64 | BPF_ADD;
  std::vector<bpf_insn> copies;
  for (const ProbedWord& word : words) {
    if (word.is_of_branch) {
      copies.push_back({kLoadPointer, 1, 6, verifier_offset(kEnvironment, "head"), 0});
      copies.push_back({kLoadWord, 1, 1, verifier_offset("bpf_verifier_stack_elem", word.member), 0});
    } else {
      copies.push_back({kLoadWord, 1, 6, verifier_offset(kEnvironment, word.member), 0});
    }
    copies.push_back({kAddNumber, 1, 0, 0, 1});
    copies.push_back({kStoreWord, 0, 1, static_cast<std::int16_t>(word.field), 0});
  }
  const auto length = static_cast<std::int16_t>(copies.size());
  std::vector<bpf_insn> code{
      {kLoadPointer, 6, 1, 0, 0},
      {BPF_ALU64 | BPF_MOV | BPF_X, 1, 6, 0, 0},
      // In newer kernels this lies beyond the reach of a load's offset.
      {kAddNumber, 1, 0, 0, static_cast<std::int32_t>(kernel_member_offset(kEnvironment, "insn_processed"))},
      {kLoadWord, 1, 1, 0, 0},
      {kStoreWord, 10, 1, -4, 0},
      {BPF_ALU64 | BPF_MOV | BPF_X, 2, 10, 0, 0},
      {kAddNumber, 2, 0, 0, -4},
      {BPF_LD | BPF_IMM | BPF_DW, 1, BPF_PSEUDO_MAP_FD, 0, map.get()},
      {},
      {BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_map_lookup_elem},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 0, static_cast<std::int16_t>(length + 2), 0},
      {kLoadWord, 1, 0, static_cast<std::int16_t>(words.front().field), 0},
      {BPF_JMP | BPF_JNE | BPF_K, 1, 0, length, 0},
  };
  code.insert(code.end(), copies.begin(), copies.end());
  code.insert(code.end(), {{.code = BPF_ALU64 | BPF_MOV | BPF_K}, {.code = BPF_JMP | BPF_EXIT}});
  return code;
}

Descriptor attach_recorder(const std::string& function, std::span<const bpf_insn> code) {
  Submission submission{.type = BPF_PROG_TYPE_TRACING, .license = "GPL", .insns = code};
  submission.options.expected_attach_type = BPF_TRACE_FENTRY;
  submission.options.attach_btf_id =
      KernelTypes()
          .target({.target = function}, {.type = BPF_PROG_TYPE_TRACING, .attach_type = BPF_TRACE_FENTRY})
          .btf_id;
  const Verified verified = verify(submission);
  if (!verified.result.loaded) throw Refusal(verified.result.reason);
  Descriptor link(bpf_raw_tracepoint_open(nullptr, verified.program.get()));
  if (!link) throw Refusal(function + " cannot be watched: " + error_text(errno));
  return link;
}

Descriptor create_records() {
  const bpf_map_create_opts options{.sz = sizeof(bpf_map_create_opts), .map_flags = BPF_F_MMAPABLE};
  Descriptor map(
      bpf_map_create(BPF_MAP_TYPE_ARRAY, "walk", sizeof(std::uint32_t), sizeof(ProbeRecord), kProbeRecords, &options));
  if (!map) throw Refusal("the kernel has no room to record a walk: " + error_text(errno));
  return map;
}

bool is_written(const ProbeRecord& record) { return record.slot != 0 || record.end != 0; }

/// Up to the last record that was written.
std::span<ProbeRecord> written_records(const Mapping& mapping) {
  const std::span all(static_cast<ProbeRecord*>(mapping.start()), kProbeRecords);
  std::size_t end = 0;
  for (std::size_t at = 0; at < all.size() && at < end + kLongestGap; ++at) {
    if (is_written(all[at])) end = at + 1;
  }
  return all.first(end);
}

/// Of the slots that may come next, the one whose instruction leaves no record.
std::size_t silent_one(std::span<const bpf_insn> insns, std::span<const std::size_t> slots) {
  const auto is_silent = [&](std::size_t slot) {
    return slot < insns.size() &&
           (is_exit(insns[slot]) || insns[slot].code == (BPF_JMP | BPF_JA) || insns[slot].code == (BPF_JMP32 | BPF_JA));
  };
  const auto found = std::ranges::find_if(slots, is_silent);
  return found != slots.end() ? *found : slots.front();
}

}  // namespace

WorkProbe::WorkProbe() : map_(create_records()), records_(map_, kProbeRecords * sizeof(ProbeRecord)) {
  constexpr std::array kAtEnd{ProbedWord{offsetof(ProbeRecord, end), "insn_idx"},
                              ProbedWord{offsetof(ProbeRecord, branch), "prev_insn_idx", true},
                              ProbedWord{offsetof(ProbeRecord, target), "insn_idx", true}};
  constexpr std::array kAtVisit{ProbedWord{offsetof(ProbeRecord, slot), "insn_idx"},
                                ProbedWord{offsetof(ProbeRecord, previous), "prev_insn_idx"}};
  links_.push_back(attach_recorder("pop_stack", recorder(map_, kAtEnd)));
  try {
    links_.push_back(attach_recorder("__check_reg_arg", recorder(map_, kAtVisit)));  // Since Linux 6.7.
  } catch (const Refusal&) {
    links_.push_back(attach_recorder("check_reg_arg", recorder(map_, kAtVisit)));
  }
}

void WorkProbe::forget() { std::ranges::fill(written_records(records_), ProbeRecord{}); }

std::vector<InstructionWork> WorkProbe::take(std::span<const bpf_insn> insns) {
  const std::span<const ProbeRecord> records = written_records(records_);
  WorkTally tally(insns);
  // These tell where the walk goes on after the visit before.
  std::size_t last = 0;
  std::optional<std::size_t> resumed_at = 0;
  std::size_t guesses = 0;
  for (std::size_t at = 1; at < records.size(); ++at) {
    const ProbeRecord& record = records[at];
    if (is_written(record)) {
      last = (record.slot != 0 ? record.slot : record.end) - 1;
    } else if (records[at + 1].slot != 0) {
      last = records[at + 1].previous - 1;
    } else if (resumed_at) {
      last = *resumed_at;
    } else if (last < insns.size() && !is_exit(insns[last])) {
      last = silent_one(insns, slots_after(insns[last], last));
      ++guesses;
    }
    tally.visit(last, record.slot == 0 && record.end != 0);
    resumed_at.reset();
    if (record.end == 0 || at + 1 == records.size()) continue;
    // With no branch open, both words read as zero.
    const bool has_branch = record.branch != 1 || record.target != 1;
    tally.resume(has_branch ? std::optional(record.branch - 1) : std::nullopt);
    if (has_branch) resumed_at = record.target - 1;
  }
  forget();
  // A kernel that calls those functions less often than these is beyond the probe.
  return guesses * kRecordsPerGuess > records.size() + kLongestGap * kRecordsPerGuess ? std::vector<InstructionWork>()
                                                                                      : tally.finish();
}

}  // namespace bpftrim
