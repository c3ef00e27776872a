#include <fmt/core.h>
#include <gmock/gmock.h>

#include "passes/fixture.h"
#include "passes/history/recompiled.h"
#include "passes/history/transplant.h"
#include "passes/step_acceptor.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;

// With origins, as a decoded function has them.
Code compiled(const std::string& text) {
  Code code = parse_code(text, Searched::environment());
  std::uint32_t slot = 0;
  for (Insn& insn : code) insn.origin = std::exchange(slot, slot + insn.slots());
  return code;
}

// Each statement has one zero extension to shorten.
std::string statements(int first, int count, std::string_view sum = "r6") {
  std::string text;
  for (int i = first; i < first + count; ++i)
    text +=
        fmt::format("call 5; r0 <<= 32; r0 >>= 32; {0} *= r0; if {0} > {1} goto L{1}; {0} /= 3; L{1}:;", sum, 100 + i);
  return text;
}

std::string function_of(const std::string& body, std::string_view sum = "r6") {
  return fmt::format("call 5; {0} = r0; {1} r0 = {0}; exit", sum, body);
}

std::vector<std::string> names_of(const FunctionHistory& history) {
  std::vector<std::string> names;
  for (const LandedStep& landed : history.steps()) names.push_back(landed.step.name);
  return names;
}

struct Swept : Searched {
  explicit Swept(const std::string& text) : Searched(compiled(text)) { sweep(history, worker, Depth::Singles); }
};

TEST(Patches, IndependentOnesAreProvedTogetherAndCanStillBeParted) {
  Swept swept(function_of(statements(0, 12)));
  ASSERT_EQ(swept.history.steps().size(), 12U);
  FunctionHistory replayed = swept.history.without_steps();
  ASSERT_FALSE(replayed.take_all(swept.history.patches_from(0), swept.worker.solver));
  EXPECT_EQ(replayed.view().code(), swept.history.view().code());
  EXPECT_EQ(replayed.proved().step_count(), 1U);
  EXPECT_EQ(replayed.proved_after(5).code()->code(), swept.history.proved_after(5).code()->code());
  replayed.truncate(7);
  EXPECT_EQ(replayed.steps().size(), 7U);
  EXPECT_EQ(replayed.view().code(), swept.history.proved_after(7).code()->code());
}

TEST(Patches, AWrongOneAmongRightOnesIsFoundOut) {
  Swept swept(function_of(statements(0, 12)));
  std::vector<Patch> patches = swept.history.patches_from(0);
  patches[8].hunks.back().added = parse_code("r0 &= 255");
  FunctionHistory replayed = swept.history.without_steps();
  const auto setback = replayed.take_all(patches, swept.worker.solver);
  ASSERT_TRUE(setback && setback->failure);
  EXPECT_EQ(setback->index, 8U);
  EXPECT_EQ(replayed.steps().size(), 8U);
}

TEST(Patches, ListAFactOnceHoweverManyBlocksCarryIt) {
  Swept swept(function_of("call 7; r7 = r0; r7 &= 15;" + statements(0, 9) + "r7 &= 255; r6 /= r7;"));
  const LandedStep& mask = swept.history.steps().front();
  EXPECT_THAT(mask.removed, ElementsAre(parse_code("r7 &= 255")));
  EXPECT_LE(mask.patch.cuts.size(), 3U) << "the fact, and the end of the window";
  const FunctionHistory fresh = swept.history.without_steps();
  EXPECT_GT(mask.patch.step_for(fresh.view(), LineIndex(fresh.view().code())).value().certificate.size(), 18U);
}

TEST(Patches, DeadBitsAreFollowedThroughALongFunctionOnlyIfTheyDiffer) {
  std::string text = "call 5; r7 = r0; call 5; r6 = r0; r6 <<= 32; r6 >>= 32; r6 *= r7; r6 += 1; r6 += 2;";
  for (int i = 0; i < 20; ++i) text += fmt::format("if r7 > {0} goto L{0}; r6 *= r7; L{0}:; r6 ^= r7;", i + 1);
  const Code code = compiled(text + "w0 = w6; exit");
  const auto cuts_of = [&](const Change& change) {
    Searched searched(code);
    EXPECT_TRUE(StepAcceptor(searched.history, searched.worker.solver).land("peephole", change));
    const FunctionHistory fresh = searched.history.without_steps();
    const Patch& patch = searched.history.steps().at(0).patch;
    return std::pair(patch.cuts.size(), patch.step_for(fresh.view(), LineIndex(code)).value().certificate.size());
  };
  EXPECT_THAT(cuts_of({7, 9, parse_code("r6 += 3")}), testing::Pair(0, 2));
  EXPECT_THAT(cuts_of({4, 6}), testing::Pair(1, testing::Gt(40)));
}

TEST(Condense, MergesStepsThatRefineEachOtherAndDropsThoseThatCancel) {
  Searched searched(compiled("call 5; r0 += 1; r0 += 2; r0 += 3; r1 = r0; r1 <<= 32; r1 >>= 32; r0 *= r1; exit"));
  StepAcceptor acceptor(searched.history, searched.worker.solver);
  ASSERT_TRUE(acceptor.land("first", {2, 4, parse_code("r0 += 5")}));
  ASSERT_TRUE(acceptor.land("other", {3, 6, parse_code("w1 = w0")}));
  ASSERT_TRUE(acceptor.land("second", {1, 3, parse_code("r0 += 6")}));
  ASSERT_TRUE(acceptor.land("do", {3, 4, parse_code("r0 *= r1; r0 += 0")}));
  ASSERT_TRUE(acceptor.land("undo", {3, 5, parse_code("r0 *= r1")}));
  const Code result = searched.history.view().code();
  condense(searched.history, searched.worker.solver, {});
  EXPECT_THAT(names_of(searched.history), ElementsAre("second", "other"));
  EXPECT_EQ(searched.history.view().code(), result);
}

TEST(Transplant, FollowsStepsIntoABuildWithMoreCodeAndOtherRegisters) {
  const Swept old(
      function_of("r1 = 7; *(u32 *)(r10 - 4) = r1;" + statements(0, 10) + "r2 = *(u32 *)(r10 - 4); r6 /= r2;"));
  const auto edition = [](const std::string& middle) {
    return function_of("r3 = 7; *(u32 *)(r10 - 12) = r3;" + statements(0, 4, "r8") + middle + statements(4, 6, "r8") +
                           "r2 = *(u32 *)(r10 - 12); r8 /= r2;",
                       "r8");
  };
  Searched edited(compiled(edition("call 7; if r0 > 5 goto L9; call 7; L9:;")));
  std::vector<Patch> patches = old.history.patches_from(0);
  const SlotMap moved(patches, edited.history.compiled());
  for (Patch& patch : patches) patch.renumber(std::cref(moved));
  EXPECT_TRUE(transplant(edited.history, patches, edited.worker.solver, {}));
  EXPECT_EQ(edited.text(), Swept(edition("call 7; if r0 > 5 goto L9; call 7; L9:;")).text());
}

TEST(Transplant, LeavesOutWhatIsWrongOrWouldNotLoadInTheNewCode) {
  const auto masking = [](std::string_view source, std::string_view use) {
    return compiled(fmt::format("*(u64 *)(r10 - 8) = 0; call 7; {}; r0 &= 7; {}; exit", source, use));
  };
  constexpr std::string_view kIndex = "r1 = r10; r1 += -8; r1 += r0; r0 = *(u8 *)(r1 + 0)";
  Searched old(masking("r0 >>= 61", kIndex));
  ASSERT_TRUE(StepAcceptor(old.history, old.worker.solver).land("redundant", {2, 4, parse_code("r0 >>= 61")}));
  const auto takes = [&](std::string_view source) {
    Searched next(masking(source, kIndex));
    return transplant(next.history, old.history.patches_from(0), next.worker.solver, {});
  };
  EXPECT_TRUE(takes("r0 >>= 62"));
  EXPECT_FALSE(takes("r0 >>= 60"));
  EXPECT_FALSE(takes("r0 %= 8")) << "the mask is a verifier's only bound";
}

TEST(Search, ThreadsShareOneLongFunction) {
  const std::string text = function_of(statements(0, 200));
  Searched shared(compiled(text));
  Search(shared.cache, shared.counters, 4, {}).sweep_all({&shared.history}, Depth::Singles);
  EXPECT_EQ(shared.text(), Swept(text).text());
  EXPECT_EQ(shared.counters.slots_saved, 200);
  EXPECT_TRUE(shared.history.effort.has_visited());
}

TEST(Search, EqualFunctionsAreSweptOnce) {
  const std::string text = function_of(statements(0, 5));
  const Swept alone(text);
  Searched first(compiled(text));
  Searched second(compiled(text));
  Search(first.cache, first.counters, 1, {}).sweep_all({&first.history, &second.history}, Depth::Singles);
  EXPECT_EQ(second.text(), alone.text());
  EXPECT_TRUE(second.history.effort.has_visited());
  EXPECT_EQ(first.counters.enumerated, alone.counters.enumerated);
}

TEST(Search, ASweepGoesOnWhereTheLastOneStopped) {
  Searched searched(compiled(function_of(statements(0, 10))));
  searched.history.effort = {SearchEffort::kFirstSweep, 2 + 4 * 6};
  sweep(searched.history, searched.worker, Depth::Singles);
  EXPECT_EQ(searched.history.steps().size(), 6U);
  EXPECT_EQ(searched.history.effort, SearchEffort{SearchEffort::kSecondSweep});
}

TEST(Search, ChainsDoNotRepeatTheRoundsOfAnEarlierRun) {
  const auto candidates_from = [](SearchEffort effort) {
    Searched searched(compiled("call 5; r1 = r0; r1 >>= 7; r0 ^= r1; r0 *= 77; exit"));
    searched.history.effort = effort;
    EXPECT_TRUE(Search(searched.cache, searched.counters, 1, {}).run_chains({&searched.history}));
    EXPECT_TRUE(searched.history.effort.has_converged());
    return searched.counters.chain_candidates.load();
  };
  const std::uint64_t last_round = candidates_from({SearchEffort::kConverged - 1});
  EXPECT_GT(last_round, 0U);
  EXPECT_GT(candidates_from({SearchEffort::kConverged - 2}), last_round);
  EXPECT_EQ(candidates_from({SearchEffort::kConverged - 1, UINT32_MAX}), 0U);
}

}  // namespace
}  // namespace bpftrim
