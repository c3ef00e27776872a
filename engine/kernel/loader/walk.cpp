// Which instructions did the verifier walk? Its log can tell, but takes many megabytes and seconds to do so. A cheaper
// witness is that the kernel deletes the instructions that it never walked, and their line records with them. So each
// instruction gets a record with its own position as the line number, and the records that come back name the rest.
//
// The kernel also deletes a walked jump that has nothing left to jump over. Those are restored where their
// neighbours leave no doubt.

#include <algorithm>
#include <map>
#include <set>

#include "kernel/loader/syscalls.h"

namespace bpftrim {
namespace {

constexpr int kColumnBits = 10;
constexpr std::uint8_t kWideLoad = BPF_LD | BPF_IMM | BPF_DW;

/// What became of a slot in the program that the kernel keeps.
enum Fate : std::uint8_t { kDeleted, kKept, kKeptWithOneWay };

/// `lines` has room for all records. A branch of which only the target was walked comes back as a plain jump. Where the
/// kernel withholds its instructions, that may be so for any.
std::vector<Fate> fates_of(const Descriptor& program, std::vector<bpf_line_info> lines, std::size_t slots) {
  std::vector<bpf_insn> translated(program_info(program).xlated_prog_len / sizeof(bpf_insn));
  bpf_prog_info info{};
  info.line_info = reinterpret_cast<std::uintptr_t>(lines.data());
  info.nr_line_info = lines.size();
  info.line_info_rec_size = sizeof(bpf_line_info);
  info.xlated_prog_insns = reinterpret_cast<std::uintptr_t>(translated.data());
  info.xlated_prog_len = translated.size() * sizeof(bpf_insn);
  info = program_info(program, info);
  if (info.xlated_prog_insns == 0) translated.clear();
  lines.resize(std::min<std::size_t>(lines.size(), info.nr_line_info));
  std::vector<Fate> fates(slots);
  for (const bpf_line_info& line : lines) {
    const bool has_one_way = line.insn_off >= translated.size() || translated[line.insn_off].code == (BPF_JMP | BPF_JA);
    fates.at(line.line_col >> kColumnBits) = has_one_way ? kKeptWithOneWay : kKept;
  }
  return fates;
}

/// Marks the deleted jumps that a verifier passed on every possible way from `start` to the next kept slot. A walked
/// jump is deleted only if all that it jumps over is, so such a way leads forwards, through jumps alone.
void restore_jumps_from(std::size_t start, std::span<const bpf_insn> insns, const Bytes& kept, Bytes& walked) {
  if (start >= kept.size()) return;
  const std::size_t end = std::find(kept.begin() + static_cast<std::ptrdiff_t>(start), kept.end(), 1) - kept.begin();
  if (end == kept.size()) return;
  // For each jump from which a way leads to `end`, its next steps.
  std::map<std::size_t, std::vector<std::size_t>> ways{{end, {}}};
  for (std::size_t at = end; at-- > start;) {
    for (const std::size_t next : is_jump(insns[at]) ? slots_after(insns[at], at) : std::vector<std::size_t>()) {
      if (next > at && ways.contains(next)) ways[at].push_back(next);
    }
  }
  for (std::set front{start}; ways.contains(*front.begin()) && *front.begin() != end;) {
    const std::size_t at = front.extract(front.begin()).value();
    if (front.empty()) walked[at] = 1;
    front.insert(ways[at].begin(), ways[at].end());
  }
}

Bytes walked_slots(std::span<const bpf_insn> insns, std::span<const Walk::Call> calls, const std::vector<Fate>& fates) {
  Bytes kept(fates.size());
  std::ranges::transform(fates, kept.begin(), [](Fate fate) { return fate != kDeleted; });
  std::set<std::size_t> starts{0};
  for (const Walk::Call& call : calls) {
    if (kept[call.slot] != 0) starts.insert(call.target);
  }
  for (std::size_t at = 0; at < insns.size(); ++at) {
    const std::vector<std::size_t> ways = kept[at] != 0 ? slots_after(insns[at], at) : std::vector<std::size_t>();
    for (const std::size_t next : ways) {
      const bool is_taken = fates[at] == kKept || next == ways.back();
      if (is_taken && next < insns.size() && kept[next] == 0) starts.insert(next);
    }
  }
  Bytes walked = kept;
  for (const std::size_t start : starts) restore_jumps_from(start, insns, kept, walked);
  return walked;
}

}  // namespace

std::vector<std::size_t> slots_after(const bpf_insn& insn, std::size_t at) {
  if (is_exit(insn)) return {};
  if (!is_jump(insn)) return {at + (insn.code == kWideLoad ? 2 : 1)};
  const std::size_t target = at + 1 + (insn.code == (BPF_JMP32 | BPF_JA) ? insn.imm : insn.off);
  if (BPF_OP(insn.code) == BPF_JA) return {target};
  return {at + 1, target};
}

std::vector<Walk::Call> calls_in(std::span<const bpf_insn> insns) {
  std::vector<Walk::Call> calls;
  for (std::uint32_t at = 0; at < insns.size(); ++at) {
    const bpf_insn& insn = insns[at];
    if ((insn.code == (BPF_JMP | BPF_CALL) && insn.src_reg == BPF_PSEUDO_CALL) ||
        (insn.code == kWideLoad && insn.src_reg == BPF_PSEUDO_FUNC)) {
      calls.push_back({at, at + 1 + insn.imm});
    }
  }
  return calls;
}

Verified verify_and_note_walk(const Submission& plain, Walk& walk) {
  Submission submission = plain;
  const std::span<const bpf_insn> insns = submission.insns;
  std::vector<bpf_line_info> lines;
  for (std::uint32_t at = 0; at < insns.size(); at += insns[at].code == kWideLoad ? 2 : 1) {
    lines.push_back({.insn_off = at, .line_col = at << kColumnBits});
  }
  // The records need some BTF to refer to, though they name only its empty string.
  const Descriptor types = submission.options.prog_btf_fd == 0 ? load_least_btf() : Descriptor();
  if (types) submission.options.prog_btf_fd = types.get();
  submission.options.line_info = lines.data();
  submission.options.line_info_cnt = lines.size();
  submission.options.line_info_rec_size = sizeof(bpf_line_info);

  Verified verified = verify(submission);
  if (verified.result.is_undecided || verified.result.reason.starts_with("BPF program is too large")) return verified;
  // The records must not be the cause of a refusal, nor take the place of the source in its log.
  if (!verified.result.loaded) return verify(plain);
  walk.slots = walked_slots(insns, walk.calls, fates_of(verified.program, lines, insns.size()));
  for (std::size_t at = 0; at + 1 < insns.size(); ++at) {
    if (insns[at].code == kWideLoad) walk.slots[at + 1] = walk.slots[at];
  }
  return verified;
}

}  // namespace bpftrim
