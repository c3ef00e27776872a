// Counters stand at the start of each function, at each target of a backward jump, and behind each instruction that may
// or may not fall through. One pass from the first slot to the last then gives all other counts:
//
//     if r0 == 0 goto out      runs 10 times, by what came before
//     <counter>                7, so the jump was taken 3 times
//     r1 = 1                   7
//   out:
//     exit                     7 + 3
//
// An increment needs two registers. It takes those that hold nothing of use, and otherwise saves some below the frame.

#include "kernel/loader/path_counters.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace bpftrim {
namespace {

using RegisterMask = std::uint32_t;
constexpr RegisterMask kResultMask = 0b1, kPairMask = 0b101, kArgumentMask = 0b111110, kScratchMask = 0b111111,
                       kGeneralMask = 0b11'1111'1111;

struct RegisterUse {
  RegisterMask may_read = 0;
  /// What it surely overwrites, and what it may leave a value in.
  RegisterMask clobbers = 0;
  RegisterMask may_set = 0;
};

bool is_legacy_load(const bpf_insn& insn) { return BPF_CLASS(insn.code) == BPF_LD && BPF_MODE(insn.code) != BPF_IMM; }

RegisterUse use_of(const bpf_insn& insn) {
  const RegisterMask dst = 1U << insn.dst_reg;
  const RegisterMask src = 1U << insn.src_reg;
  const RegisterMask operand = BPF_SRC(insn.code) == BPF_X ? src : 0;
  if (is_exit(insn)) return {kPairMask};
  if (is_call(insn)) return {kArgumentMask, kScratchMask, is_helper_call(insn) ? kResultMask : kPairMask};
  if (is_legacy_load(insn)) return {src | 1U << BPF_REG_6, kScratchMask, kResultMask};
  switch (BPF_CLASS(insn.code)) {
    case BPF_ALU:
    case BPF_ALU64: return {operand | (BPF_OP(insn.code) == BPF_MOV ? 0 : dst), dst, dst};
    case BPF_LD: return {0, dst, dst};
    case BPF_LDX: return {src, dst, dst};
    case BPF_ST: return {dst};
    case BPF_STX:
      if (BPF_MODE(insn.code) == BPF_MEM) return {dst | src};
      return {dst | src | kResultMask, 0, dst | src | kResultMask};
    default: return {BPF_OP(insn.code) == BPF_JA ? 0 : dst | operand};
  }
}

/// The registers of one function that may have been set and may yet be read. A call may read any argument, so it takes
/// both to tell.
class BusyRegisters {
 public:
  explicit BusyRegisters(std::span<const bpf_insn> code) : code_(code), live_(code.size()), set_(code.size()) {
    set_.front() = kArgumentMask;
    std::vector<std::pair<std::size_t, std::size_t>> edges;
    for (std::size_t at = 0; at < code.size(); at += slots_in(code[at])) {
      live_[at] = use_of(code[at]).may_read;
      for (const std::size_t next : slots_after(code[at], at)) {
        if (next < code.size()) edges.emplace_back(at, next);
      }
    }
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      const auto widen = [&](RegisterMask& mask, RegisterMask more) {
        has_grown |= (more & ~mask) != 0;
        mask |= more;
      };
      for (const auto& [from, to] : edges) widen(set_[to], set_after(from));
      for (const auto& [from, to] : std::views::reverse(edges))
        widen(live_[from], live_[to] & ~use_of(code[from]).clobbers);
    }
  }

  [[nodiscard]] RegisterMask before(std::size_t at) const { return live_[at] & set_[at]; }
  [[nodiscard]] RegisterMask after(std::size_t at) const { return live_.at(at + 1) & set_after(at); }

 private:
  [[nodiscard]] RegisterMask set_after(std::size_t at) const {
    const RegisterUse use = use_of(code_[at]);
    return (set_[at] & ~use.clobbers) | use.may_set;
  }

  std::span<const bpf_insn> code_;
  std::vector<RegisterMask> live_;
  std::vector<RegisterMask> set_;
};

/// A branch, a tail call, a legacy load past the packet's end, and any function that throws.
bool may_not_fall_through(const bpf_insn& insn) {
  if (is_call(insn)) return !is_helper_call(insn) || insn.imm == BPF_FUNC_tail_call;
  return is_legacy_load(insn) || (is_jump(insn) && BPF_OP(insn.code) != BPF_JA);
}

RawCode increment(const WordMap& counters, std::size_t word, RegisterMask busy, int frame) {
  std::vector<int> regs;
  for (RegisterMask free = kGeneralMask & ~busy; free != 0 && regs.size() < 2; free &= free - 1)
    regs.push_back(std::countr_zero(free));
  // Unlike an argument, a busy one of these is really read, and so holds something that can be stored.
  std::vector<std::pair<int, int>> saved;
  for (int reg = BPF_REG_9; regs.size() < 2; --reg) {
    if ((busy >> reg & 1) == 0) continue;
    regs.push_back(reg);
    frame += kWordBytes;
    saved.emplace_back(reg, -frame);
  }
  RawCode code;
  Emitter emitter(code);
  for (const auto& [reg, offset] : saved) emitter.store(BPF_REG_10, offset, reg);
  emitter.address(regs[0], counters, word).set(regs[1], 1).add_to_memory(regs[0], regs[1]);
  for (const auto& [reg, offset] : saved) emitter.load(reg, BPF_REG_10, offset);
  return code;
}

}  // namespace

PathCounters::PathCounters(const Submission& program)
    : code_(program.insns.begin(), program.insns.end()),
      places_(places_in(program)),
      counters_(places_.before.size() + places_.after.size()),
      copy_(program, increments(program)) {}

PathCounters::Places PathCounters::places_in(const Submission& program) {
  Places places;
  const auto add = [&](std::map<std::size_t, std::size_t>& side, std::size_t at) {
    side.emplace(at, places.before.size() + places.after.size());
  };
  const std::vector<std::size_t> bounds = function_bounds(program);
  for (std::size_t function = 0; function + 1 < bounds.size(); ++function) {
    add(places.before, bounds[function]);
    for (std::size_t at = bounds[function]; at < bounds[function + 1]; ++at) {
      const bpf_insn& insn = program.insns[at];
      if (may_not_fall_through(insn) && at + 1 < bounds[function + 1]) add(places.after, at);
      if (is_jump(insn) && slots_after(insn, at).back() <= at) add(places.before, slots_after(insn, at).back());
    }
  }
  return places;
}

Insertions PathCounters::increments(const Submission& program) const {
  Insertions insertions;
  const std::vector<std::size_t> bounds = function_bounds(program);
  for (std::size_t function = 0; function + 1 < bounds.size(); ++function) {
    const std::size_t start = bounds[function];
    const std::span<const bpf_insn> code = program.insns.subspan(start, bounds[function + 1] - start);
    const BusyRegisters busy(code);
    const int frame = frame_bytes(code);
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (const auto place = places_.before.find(start + at); place != places_.before.end())
        insertions.before[place->first] = increment(counters_, place->second, busy.before(at), frame);
      if (const auto place = places_.after.find(start + at); place != places_.after.end())
        insertions.after[place->first] = increment(counters_, place->second, busy.after(at), frame);
    }
  }
  return insertions;
}

RunCounts PathCounters::take() {
  const std::vector<std::uint64_t> words = counters_.read();
  counters_.write({});
  const auto counted = [&](const std::map<std::size_t, std::size_t>& side, std::size_t at, double otherwise) {
    const auto place = side.find(at);
    return place == side.end() ? otherwise : static_cast<double>(words[place->second]);
  };
  RunCounts counts(code_.size() + 1);
  for (std::size_t at = 0; at < code_.size(); ++at) {
    const bpf_insn& insn = code_[at];
    const double runs = counts[at] = counted(places_.before, at, counts[at]);
    const bool is_goto = is_jump(insn) && BPF_OP(insn.code) == BPF_JA;
    const double onward = is_exit(insn) || is_goto ? 0 : counted(places_.after, at, runs);
    counts[at + 1] += onward;
    if (!is_jump(insn)) continue;
    if (const std::size_t target = slots_after(insn, at).back(); target > at) counts.at(target) += runs - onward;
  }
  counts.pop_back();
  return counts;
}

}  // namespace bpftrim
