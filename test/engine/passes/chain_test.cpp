#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "passes/fixture.h"
#include "passes/search.h"
#include "passes/stochastic/markov_chain.h"

namespace bpftrim {
namespace {

// The window of all lines from `first` to `last`.
Window window_of(const Searched& searched, Position first, Position last) {
  const View& view = searched.history.view();
  const WindowCutter cutter(searched.history.shared_view(), view.typed().segments().at(last), searched.options.rules);
  return cutter.window(cutter.run_at(last, last - first + 1));
}

// 3(x + y) - 3y is 3x.
constexpr std::string_view kTangled = R"(
  call 7; r6 = r0; call 7
  r1 = r0; r1 += r6; r1 *= 3; r0 ^= r6; r1 -= r6; r1 -= r6; r1 -= r6; r0 += r1
  exit)";

TEST(Chains, FindARewriteOnTheirOwnAndConverge) {
  Searched searched(kTangled);
  Search search(searched.cache, searched.counters, 1, {});
  EXPECT_TRUE(search.run_chains({&searched.history}));
  ASSERT_FALSE(searched.history.steps().empty());
  EXPECT_EQ(searched.history.steps().front().step.name, "search");
  EXPECT_LE(slot_count(searched.history.view().code()), 8) << searched.text();
  EXPECT_GT(searched.counters.chain_candidates, 0U);
}

TEST(Chains, EndAtOnceWhenAskedToStop) {
  Searched searched(kTangled);
  const std::stop_source stop;
  stop.request_stop();
  Search search(searched.cache, searched.counters, 2, stop.get_token());
  EXPECT_FALSE(search.run_chains({&searched.history}));
  EXPECT_TRUE(searched.history.steps().empty());
}

TEST(Chains, EveryParameterSetDropsAnIdleInstruction) {
  for (const ChainParameters& parameters : chain_parameter_sets()) {
    // Older verifiers need the second mask.
    Searched searched("call 7; r0 &= 255; r0 *= r0; r0 &= 0xffff; r0 += 5; exit",
                      {.rules = {.isa = 3}, .oldest_kernel = {6, 12}});
    const Window window = window_of(searched, 1, 4);
    TestOracle oracle(window, searched.options.rules, 1);
    const auto step = run_chain(oracle, searched.history, searched.worker.solver, parameters, 5000, 1, {});
    ASSERT_TRUE(step);
    EXPECT_EQ(step->slots_saved(), 1);
    EXPECT_TRUE(searched.history.steps().empty()) << "a chain works on a copy";
  }
}

TEST(Mutations, EachChangesOnlyWhatItShouldAndCanBeUndone) {
  Searched searched("call 7; *(u64 *)(r10 - 8) = r0; r1 = *(u32 *)(r10 - 8); r1 += 3; r0 ^= r1; exit");
  const Window window = window_of(searched, 1, 4);
  const TestOracle oracle(window, searched.options.rules, 1);
  const Alphabet alphabet(oracle, searched.options.rules);
  Random random(1);
  Mutator mutator(alphabet, random);
  for (std::size_t kind = 0; kind < kMutationCount; ++kind) {
    const auto mutation = static_cast<Mutation>(kind);
    int made = 0;
    for (int attempt = 0; attempt < 200; ++attempt) {
      Code code = window.body;
      if (mutator.mutate(code, mutation)) {
        ++made;
        const auto [now, old] = std::ranges::mismatch(code, window.body);
        const bool keeps_kind = mutation == Mutation::ReplaceOperand || mutation == Mutation::ExchangeAccess ||
                                mutation == Mutation::ExchangeWidth;
        EXPECT_TRUE(!keeps_kind || now->op == old->op);
        EXPECT_TRUE(mutation != Mutation::ReplaceByNothing || now->op == Op::Label);
        EXPECT_TRUE(mutation != Mutation::ExchangeWidth ||
                    (now->size != old->size && now->dst == old->dst && now->src == old->src));
        mutator.undo(code);
      }
      ASSERT_EQ(code, window.body);
    }
    EXPECT_GT(made, 20) << "mutation " << kind;
  }
}

TEST(TestOracle, ACounterexampleBecomesATest) {
  // The window gives 1 for just one input, which no random test has.
  Searched searched("call 7; r0 *= 0x12345; r0 ^= 0x7654321; r1 = r0; r1 += -1; r0 ^= -1; r0 &= r1; r0 >>= 63; exit");
  const Window window = window_of(searched, 2, 7);
  TestOracle oracle(window, searched.options.rules, 7);
  const Code wrong = parse_code("r0 = 0");
  ASSERT_TRUE(oracle.passes(wrong));
  StepAcceptor acceptor(searched.history, searched.worker.solver);
  EXPECT_EQ(oracle.submit(acceptor, "test", wrong), TestOracle::Verdict::Unequal);
  EXPECT_FALSE(oracle.passes(wrong));
  EXPECT_TRUE(searched.history.steps().empty());
}

TEST(TestOracle, AnAccessOutOfBoundsOrOutOfAlignmentFaults) {
  Searched searched("call 7; *(u64 *)(r10 - 8) = r0; r0 = *(u32 *)(r10 - 4); exit");
  const Window window = window_of(searched, 1, 2);
  TestOracle oracle(window, searched.options.rules, 1);
  EXPECT_FALSE(oracle.score(parse_code("r0 = *(u32 *)(r10 - 8)"), Distance::Bits, 1e9).faulted);
  EXPECT_TRUE(oracle.score(parse_code("r0 = *(u32 *)(r10 - 12)"), Distance::Bits, 1e9).faulted);
  EXPECT_TRUE(oracle.score(parse_code("r0 = *(u32 *)(r10 - 6)"), Distance::Bits, 1e9).faulted);
}

TEST(Memory, AStepIsProposedWhereItsLinesStandAgain) {
  Searched first("call 7; r0 <<= 32; r0 >>= 32; exit");
  sweep(first.history, first.worker, Depth::Singles);
  ASSERT_EQ(first.history.steps().size(), 1U);

  Searched second("call 5; r0 += 1; r0 <<= 32; r0 >>= 32; exit");
  sweep(second.history, second.worker, Depth::Remembered);
  EXPECT_TRUE(second.history.steps().empty());
  second.cache.remember(first.history.steps()[0]);
  sweep(second.history, second.worker, Depth::Remembered);
  EXPECT_EQ(second.text(), "call 5\nr0 += 1\nw0 = w0\nexit\n");
}

TEST(Memory, AWindowIsAnsweredUnderOtherRegistersAndOffsets) {
  const auto swap = [](std::string_view a, std::string_view b, std::string_view base, int off) {
    return fmt::format(
        "{2} = *(u32 *)(r1 + 0); {0} = *(u8 *)({2} + {3}); {0} <<= 8; {1} = *(u8 *)({2} + {4}); {0} |= {1}; r1 = 0 ll "
        "@global;"
        "*(u64 *)(r1 + 0) = {0}; r0 = 0; exit",
        a, b, base, off, off + 1);
  };
  Searched first(swap("r2", "r3", "r6", 12));
  sweep(first.history, first.worker, Depth::Pairs);
  ASSERT_NE(first.text().find("be16"), std::string::npos);

  Searched untaught(swap("r5", "r4", "r8", 36));
  sweep(untaught.history, untaught.worker, Depth::Remembered);
  EXPECT_TRUE(untaught.history.steps().empty());

  Searched second(swap("r5", "r4", "r8", 36));
  sweep(second.history, first.worker, Depth::Remembered);
  EXPECT_EQ(second.history.steps().size(), 1U);
  EXPECT_NE(second.text().find("r5 = *(u16 *)(r8 + 36)\nr5 = be16 r5"), std::string::npos) << second.text();

  Searched misaligned(swap("r5", "r4", "r8", 37));
  sweep(misaligned.history, first.worker, Depth::Remembered);
  EXPECT_TRUE(misaligned.history.steps().empty());
}

TEST(StepAcceptor, AnAttemptThatGainsNothingLeavesNoStep) {
  Searched searched("call 7; r0 <<= 32; r0 >>= 32; exit");
  StepAcceptor acceptor(searched.history, searched.worker.solver);
  bool landed = false;
  EXPECT_FALSE(acceptor.attempt([&] { return landed = acceptor.land("case", {1, 3, parse_code("w0 = w0; r1 = 0")}); }));
  EXPECT_TRUE(landed);
  EXPECT_TRUE(searched.history.steps().empty());
}

TEST(StepAcceptor, LeavesBannedSlotsAlone) {
  Searched searched("call 7; r0 <<= 32; r0 >>= 32; r1 = 1; exit");
  searched.history.banned = {1};
  sweep(searched.history, searched.worker, Depth::Pairs);
  EXPECT_EQ(searched.text(), "call 7\nr0 <<= 32\nr0 >>= 32\nexit\n");
}

}  // namespace
}  // namespace bpftrim
