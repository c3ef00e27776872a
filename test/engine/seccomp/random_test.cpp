// Random filters with every kind of instruction, fused and run in the interpreter and in the kernel.
// BPFTRIM_RANDOM_PROGRAMS sets how many chains.

#include "passes/seccomp/assembler.h"
#include "passes/seccomp/path_cost.h"
#include "seccomp/filters.h"
#include "support/seeded.h"

namespace bpftrim {
namespace {

class RandomFilters : public Seeded {
 protected:
  static int rounds() {
    const char* chosen = std::getenv("BPFTRIM_RANDOM_PROGRAMS");
    return chosen == nullptr ? 40 : std::atoi(chosen);
  }

  std::vector<Filter> any_chain() {
    std::vector<Filter> chain(1 + random.below(4));
    for (Filter& filter : chain) filter = any_filter();
    return chain;
  }

  std::vector<SeccompCall> any_calls() {
    std::vector<SeccompCall> calls(40);
    for (SeccompCall& call : calls) {
      for (std::uint32_t& word : call) word = any_value();
      call[kNumberField] = kFirstNumber + random.below(4) + (random.one_in(8) ? 0x40000000 : 0);
    }
    return calls;
  }

 private:
  /// The filters allow all calls below it, which the child process needs.
  static constexpr std::uint32_t kFirstNumber = 1000;

  std::uint32_t any_value() {
    if (random.one_in(5)) return random.one_in(4) ? kNative : kFirstNumber + random.below(4);
    return random.one_in(2) ? random.below(4) : edge_word();
  }

  Filter any_return() {
    constexpr std::array<std::uint32_t, 8> kActions{
        kAllow, kAllow, kErrno, kErrno, kTrap, SECCOMP_RET_LOG, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_TRACE};
    const std::uint32_t action = random.pick(kActions);
    if (!random.one_in(3)) return {ret(action | (random.one_in(2) ? 0 : random.below(4)))};
    // The first has an action that depends on the call, but is never a notification.
    if (random.one_in(4)) return {alu(BPF_AND, 0x800500ff), alu(BPF_OR, 0x10000), kRetA};
    return {random.one_in(2) ? alu(BPF_RSH, 16) : alu(BPF_AND, 0xffff), alu(BPF_OR, action), kRetA};
  }

  Filter any_piece() {
    constexpr std::array kOps{BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_OR, BPF_AND,
                              BPF_AND, BPF_LSH, BPF_RSH, BPF_NEG, BPF_XOR};
    constexpr std::array kMoves{BPF_MISC | BPF_TAX,
                                BPF_MISC | BPF_TAX,
                                BPF_MISC | BPF_TXA,
                                BPF_ST,
                                BPF_STX,
                                BPF_LD | BPF_MEM,
                                BPF_LDX | BPF_MEM,
                                BPF_LD | BPF_IMM,
                                BPF_LDX | BPF_IMM,
                                BPF_LD | BPF_LEN,
                                BPF_LDX | BPF_LEN};
    constexpr std::array kTests{BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET};
    const int source = random.one_in(3) ? BPF_X : BPF_K;
    switch (random.below(10)) {
      case 0:
      case 1: return {load_word(random.below(8))};
      case 2:
      case 3: return {alu(random.pick(kOps) | source, any_value())};
      case 4:
      case 5: return {stmt(random.pick(kMoves), random.below(3))};
      case 6: return random.one_in(4) ? Filter{stmt(BPF_JMP | BPF_JA)} : any_return();
      default: return {jump(random.pick(kTests) | source, any_value(), 0, 0)};
    }
  }

  /// Jumps land at the start of a piece.
  Filter any_filter() {
    for (;;) {
      Filter filter{load_word(kNumberField), jump(BPF_JGE, kFirstNumber, 1, 0), ret(kAllow)};
      if (random.one_in(2)) filter.insert(filter.end(), {load_word(4), kTax, load_word(6), stmt(BPF_ST, 0)});
      std::vector<std::size_t> starts;
      for (std::size_t left = 3 + random.below(22); left-- > 0;) {
        starts.push_back(filter.size());
        const Filter piece = left == 0 ? any_return() : any_piece();
        filter.insert(filter.end(), piece.begin(), piece.end());
      }
      for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
        const auto offset = [&] { return starts[i + 1 + random.below(starts.size() - i - 1)] - starts[i] - 1; };
        ClassicInsn& insn = filter[starts[i]];
        if (insn.is_goto()) insn.k = offset();
        if (insn.is_branch()) insn.jt = offset();
        if (insn.is_branch() && random.one_in(3)) insn.jf = offset();
      }
      if (!filter_problem(filter)) return filter;
    }
  }
};

TEST_F(RandomFilters, FuseToOneThatAgreesWithTheInterpreterAndTheKernel) {
  for (int round = 0; round < rounds() && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const std::vector<Filter> chain = any_chain();
    const SeccompFusion fusion = fuse_seccomp(named(chain));
    EXPECT_EQ(fusion.outputs.size(), 1);
    EXPECT_LE(fusion.after.mean_path, fusion.before.mean_path);
    expect_alike(chain, outputs_of(fusion), any_calls());
  }
}

TEST_F(RandomFilters, RunInSequenceAsTheyDoStacked) {
  for (int round = 0; round < rounds() && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const std::vector<Filter> chain = any_chain();
    const std::vector<Filter> fused{write_sequence(chain, call_mix({kNative}, {}))};
    EXPECT_EQ(check_filters(chain, fused).kind, FilterVerdict::Kind::Proved);
    expect_alike(chain, fused, any_calls());
  }
}

TEST_F(RandomFilters, AreRefutedWhereAChangeShows) {
  int refuted = 0;
  for (int round = 0; round < rounds(); ++round) {
    SCOPED_TRACE(round);
    const std::vector<Filter> chain = any_chain();
    std::vector<Filter> changed = chain;
    Filter& filter = changed[random.below(changed.size())];
    filter[random.below(filter.size())].k ^= 4;
    if (filter_problem(filter)) continue;
    const FilterVerdict verdict = check_filters(chain, changed);
    if (verdict.kind == FilterVerdict::Kind::Refuted) {
      EXPECT_NE(run_filters(chain, verdict.call), run_filters(changed, verdict.call));
      ++refuted;
    } else if (verdict.kind != FilterVerdict::Kind::Undecided) {
      for (const SeccompCall& call : any_calls()) EXPECT_EQ(run_filters(chain, call), run_filters(changed, call));
    }
  }
  EXPECT_GT(refuted, 0);
}

}  // namespace
}  // namespace bpftrim
