#include "workload/bench.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "elf/toolchain.h"
#include "workload/fake_kernel.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

Object programs(const std::vector<std::string>& names, const std::string& body = "r0 = 2") {
  std::string source;
  for (const std::string& name : names)
    source += fmt::format(".section \"xdp/{0}\",\"ax\"\nfunction {0}\n{1}\nexit\nend {0}\n", name, body);
  return assembled(source);
}

/// Only a multiplication takes time: one nanosecond.
CostProfile multiplications() {
  CostProfile profile;
  profile.picoseconds.at(static_cast<std::size_t>(CostClass::Multiply)) = 1000;
  return profile;
}

class TestOracle : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  static BenchResult bench_on(Kernel* kernel) {
    static const ProgramPair pair{
        "p", {programs({"p"}, "r0 = 2\nr0 *= 3\nr0 *= 5")}, {programs({"p"}, "r0 = 2\nr0 *= 15")}};
    return bench(pair, {.packets = {{plain_udp_packet()}}}, kernel, multiplications(), {.time = {}});
  }

  void expect_estimate(const BenchResult& result, const std::string& obstacle) const {
    EXPECT_EQ(result.before, 2);
    EXPECT_EQ(result.after, 1);
    EXPECT_FALSE(result.difference);
    EXPECT_THAT(result.obstacle, HasSubstr(obstacle));
    EXPECT_THAT(fake.timed, ElementsAre());
  }

  TimingKernel fake;
};

TEST_F(TestOracle, ADeadlineDuringTheTimingKeepsTheDisagreement) {
  fake.sample = [](const Function&) -> double { throw DeadlinePassed(); };
  const BenchResult result = bench_on(&fake);
  EXPECT_FALSE(result.difference);
  EXPECT_EQ(result.obstacle, "the deadline came first");
  EXPECT_EQ(result.disagreement, "packet 1 returns 3, not 4");
}

TEST_F(TestOracle, MeasuresAndTellsOfDifferentResults) {
  fake.sample = [](const Function& program) { return 10 * program.slots; };
  const BenchResult result = bench_on(&fake);
  EXPECT_EQ(result.before, 40);
  EXPECT_EQ(result.after, 30);
  ASSERT_TRUE(result.difference);
  EXPECT_TRUE(result.difference->is_measurable);
  EXPECT_EQ(result.difference->nanoseconds, -10);
  EXPECT_EQ(result.disagreement, "packet 1 returns 3, not 4");
}

TEST_F(TestOracle, EstimatesWithoutAKernel) { expect_estimate(bench_on(nullptr), "no kernel"); }

TEST_F(TestOracle, EstimatesUnderEmulationAndStillComparesResults) {
  fake.emulated = true;
  const BenchResult result = bench_on(&fake);
  expect_estimate(result, "emulation");
  EXPECT_TRUE(result.disagreement);
}

TEST_F(TestOracle, EstimatesWhatCannotBeRun) {
  fake.verdict.type = "kprobe";
  expect_estimate(bench_on(&fake), "of type kprobe");
  fake.verdict = {.reason = "invalid access"};
  expect_estimate(bench_on(&fake), "does not load on kernel fake: invalid access");
  EXPECT_FALSE(bench_on(&fake).was_run);
}

TEST_F(TestOracle, AnEstimateCountsASubprogramAsOftenAsItIsCalled) {
  const Object object = assembled(R"(
      .text
      function twice
        r0 = 1; r0 *= 3; r0 *= 5; exit
      end twice
      .section xdp,"ax"
      function program
        call twice
        if r0 == 0 goto out
        call twice
        r0 /= 7
      out:
        r0 *= 9; exit
      end program)");
  EXPECT_EQ(estimate_time(object, index_of(object, "program"), multiplications()), 1 + 1.5 * 2);
}

TEST_F(TestOracle, PairsProgramsByName) {
  const Object before = programs({"a", "b", "gone"});
  const Object after = programs({"added", "b", "a"});
  const Pairing all = pair_programs(before, after, {});
  EXPECT_THAT(all.pairs, ElementsAre(Field(&ProgramPair::name, "a"), Field(&ProgramPair::name, "b")));
  EXPECT_EQ(all.pairs.front().after.program, index_of(after, "a"));
  EXPECT_THAT(all.only_before, ElementsAre("gone"));
  EXPECT_THAT(all.only_after, ElementsAre("added"));
  EXPECT_THAT(pair_programs(before, after, "xdp/[b-c]").pairs, ElementsAre(Field(&ProgramPair::name, "b")));
  EXPECT_THAT(refusal_of([&] { pair_programs(before, after, "z*"); }), HasSubstr("--program z*: no program"));
  EXPECT_THAT(refusal_of([&] { pair_programs(before, after, "gone"); }), HasSubstr("no program to compare"));
  EXPECT_THAT(pair_programs(programs({"old"}), programs({"new"}), {}).pairs,
              ElementsAre(Field(&ProgramPair::name, "new")));
}

}  // namespace
}  // namespace bpftrim
