#pragma once

#include <linux/seccomp.h>

#include <array>

#include "bpf/semantics.h"
#include "proof/seccomp/filter.h"

// What a filter computes, written once over a domain of 32-bit words. The interpreter, the checker, the builder and the
// cost model are such domains. A domain provides:
//
//   using Word;
//   Word constant(std::uint32_t);
//   Word field(std::size_t);           // a word of seccomp_data, by its index
//   Word alu(Alu, Word, Word);         // with the meaning of `classic_alu`

namespace bpftrim {

/// `struct seccomp_data` as words: the call's number, the architecture, then the low and the high half of the
/// instruction pointer and of each argument.
using SeccompCall = std::array<std::uint32_t, sizeof(seccomp_data) / 4>;
constexpr std::size_t kNumberField = 0;
constexpr std::size_t kArchField = 1;
constexpr std::size_t kPointerField = 2;
constexpr std::size_t kFirstArgumentField = 4;

// The kernel translates classic arithmetic and comparisons to eBPF's 32-bit ones. Here `D` is a domain of
// bpf/semantics.h.
template <class D>
WordOf<D> classic_alu(D& d, Alu alu, WordOf<D> a, WordOf<D> b) {
  return zero_extend(d, alu_low_bytes(d, alu, 4, a, b), 4);
}

template <class D>
WordOf<D> classic_test(D& d, Cond cond, WordOf<D> a, WordOf<D> b) {
  Insn branch;
  branch.cond = cond;
  branch.size = 4;
  return is_taken(d, branch, a, b);
}

// Both are in the order of the opcodes, whose upper four bits are the index. The comparisons start at 1.
constexpr std::array kClassicAlus{Alu::Add, Alu::Sub, Alu::Mul, Alu::Div, Alu::Or, Alu::And,
                                  Alu::Lsh, Alu::Rsh, Alu::Neg, Alu::Mod, Alu::Xor};
constexpr std::array kClassicConds{Cond::Eq, Cond::Gt, Cond::Ge, Cond::Set};

/// Scratch memory, then A and X. All start as zero.
template <class Word>
using FilterState = std::array<Word, BPF_MEMWORDS + 2>;
constexpr std::size_t kRegisterA = BPF_MEMWORDS;
constexpr std::size_t kRegisterX = BPF_MEMWORDS + 1;

template <class D>
FilterState<WordOf<D>> initial_state(D& d) {
  FilterState<WordOf<D>> state;
  state.fill(d.constant(0));
  return state;
}

/// Where an instruction leads: out of the filter with `left`, to `yes`, or by `left cond right` to `yes` or `no`.
template <class Word>
struct FilterStep {
  bool returns = false;
  std::optional<Cond> cond;
  Word left{};
  Word right{};
  std::size_t yes = 0;
  std::size_t no = 0;
};

template <class D>
WordOf<D> loaded_value(D& d, const ClassicInsn& insn, const FilterState<WordOf<D>>& state) {
  switch (BPF_MODE(insn.code)) {
    case BPF_ABS: return d.field(insn.k / 4);
    case BPF_MEM: return state[insn.k];
    case BPF_LEN: return d.constant(sizeof(seccomp_data));
    default: return d.constant(insn.k);
  }
}

/// Runs the instruction at `at`. A division by zero ends the filter with 0: it leads to `filter.size()`, which does so.
template <class D>
FilterStep<WordOf<D>> filter_step(D& d, const Filter& filter, std::size_t at, FilterState<WordOf<D>>& state) {
  if (at == filter.size()) return {.returns = true, .left = d.constant(0)};
  const ClassicInsn& insn = filter[at];
  const std::size_t next = at + 1;
  WordOf<D>& a = state[kRegisterA];
  WordOf<D>& x = state[kRegisterX];
  const auto operand = [&] { return BPF_SRC(insn.code) == BPF_X ? x : d.constant(insn.k); };
  switch (BPF_CLASS(insn.code)) {
    case BPF_LD: a = loaded_value(d, insn, state); break;
    case BPF_LDX: x = loaded_value(d, insn, state); break;
    case BPF_ST: state[insn.k] = a; break;
    case BPF_STX: state[insn.k] = x; break;
    case BPF_ALU:
      a = d.alu(kClassicAlus[BPF_OP(insn.code) >> 4], a, operand());
      if (insn.divides_by_x()) return {false, Cond::Eq, x, d.constant(0), filter.size(), next};
      break;
    case BPF_JMP:
      if (insn.is_goto()) return {.yes = next + insn.k};
      return {false, kClassicConds[(BPF_OP(insn.code) >> 4) - 1], a, operand(), next + insn.jt, next + insn.jf};
    case BPF_RET: return {.returns = true, .left = BPF_RVAL(insn.code) == BPF_A ? a : d.constant(insn.k)};
    default:
      if (BPF_MISCOP(insn.code) == BPF_TAX) {
        x = a;
      } else {
        a = x;
      }
  }
  return {.yes = next};
}

constexpr std::uint32_t kSignBit = 0x80000000;

/// A chain starts from SECCOMP_RET_ALLOW and runs its newest filter first. A filter's result replaces the one so far
/// only if this is lower: the action alone, as a signed number. So ties keep the newest data, and ALLOW's is dropped.
template <class D>
WordOf<D> leniency(D& d, const WordOf<D>& result) {
  return d.alu(Alu::And, d.alu(Alu::Xor, result, d.constant(kSignBit)), d.constant(SECCOMP_RET_ACTION_FULL));
}

/// No architecture with a cache has a call number this high.
constexpr std::uint32_t kCachedNumbers = 1024;

/// The filter as the kernel's emulator sees it when it fills the cache of always-allowed calls. That knows the number
/// and the architecture, masks, and comparisons with constants, and gives up on all else. A call is cached exactly if
/// the view of each filter in the chain allows it.
Filter cache_view(Filter filter);
std::vector<Filter> cache_views(FilterChain chain);

// The interpreter.
std::uint32_t evaluate_alu(Alu alu, std::uint32_t a, std::uint32_t b);
bool evaluate_test(Cond cond, std::uint32_t a, std::uint32_t b);

std::uint32_t run_filter(const Filter& filter, const SeccompCall& call);
/// The 32 bits that the kernel acts on.
std::uint32_t run_filters(FilterChain chain, const SeccompCall& call);
/// Whether the kernel allows the call from its cache. `views` are the chain's `cache_views`.
bool is_cached(FilterChain views, const SeccompCall& call);

}  // namespace bpftrim
