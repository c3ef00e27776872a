#include "kernel/each_kernel.h"

namespace bpftrim {
namespace {

TEST_P(EachKernel, CountsEachVisitOfEachInstruction) {
  const Object object = fixture("work.c");
  const std::size_t program = index_of(object, "forks");
  const LoadResult counted = kernel().count_work(object, {program}, {}).at(0);
  ASSERT_THAT(counted, loads_as("xdp"));
  EXPECT_EQ(counted.verified_instructions, kernel().load(object, {program}).at(0).verified_instructions);

  InstructionWork sum;
  std::uint32_t calls = 0;
  std::uint32_t entries = 0;
  for (const InstructionWork& work : counted.work) {
    sum.visits += work.visits;
    sum.forks += work.forks;
    if (object.callee_at(work.place.function, work.place.slot)) calls += work.visits - work.prunes;
    if (work.place == CodePlace{index_of(object, "stir"), 0}) entries = work.visits;
  }
  EXPECT_EQ(sum.visits, counted.verified_instructions);
  if (GetParam() == "host") return;  // Its verifier may join states, and sum up a function once.
  EXPECT_GE(sum.forks, 3U);
  EXPECT_GT(calls, 1U);
  EXPECT_EQ(entries, calls);
}

TEST_P(EachKernel, SaysWhereItRefusedAndHowItCameThere) {
  const Object object = fixture("work.c");
  const std::size_t program = index_of(object, "refused_in_callee");
  const LoadResult verdict = kernel().load(object, {program}).at(0);
  ASSERT_THAT(verdict, fails_with("invalid access to packet"));
  EXPECT_EQ(verdict.refused_at(), (CodePlace{index_of(object, "peek"), 1}));
  ASSERT_FALSE(verdict.path.empty());
  EXPECT_EQ(verdict.path.front().place, (CodePlace{program, 0}));
  for (const PathStep& step : verdict.path) EXPECT_NE(step.place.function, index_of(object, "stir"));
}

}  // namespace
}  // namespace bpftrim
