#include "workload/comparison.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "elf/toolchain.h"
#include "support/error.h"
#include "support/random.h"
#include "workload/fake_kernel.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;

std::vector<double> one_to(std::size_t count) {
  std::vector<double> numbers(count);
  std::iota(numbers.rbegin(), numbers.rend(), 1);
  return numbers;
}

TEST(Statistics, TheIntervalIsThatOfTheSignTestsTables) {
  for (const auto& [count, rank] : {std::pair{8, 1}, {12, 2}, {20, 4}, {50, 16}, {100, 37}, {2000, 942}}) {
    const Interval interval = median_interval(one_to(count));
    EXPECT_EQ(interval.low, rank) << count;
    EXPECT_EQ(interval.high, count + 1 - rank) << count;
  }
  EXPECT_TRUE(std::isinf(median_interval(one_to(kFewestSamples - 1)).low));
  EXPECT_EQ(median(one_to(4)), 2.5);
  EXPECT_EQ(median(one_to(5)), 3);
}

TEST(Statistics, ATinyDifferenceIsNotMeasurableHoweverSteady) {
  const std::vector<double> base(50, 100);
  EXPECT_FALSE(paired_difference(base, base).is_measurable);
  EXPECT_FALSE(paired_difference(base, std::vector(50, 100.5)).is_measurable);
  EXPECT_TRUE(paired_difference(base, std::vector(50, 98.5)).is_measurable);
}

/// Drifts, is slower on every other load, jitters by 2 ns, and is disturbed in one sample of five.
class NoisyMachine {
 public:
  double time_of(double nanoseconds) {
    const double speed = 1.2 + 0.2 * std::sin(++loads_ / 20.0);
    const double burst = random_.one_in(5) ? 100 * random_.fraction() : 0;
    return nanoseconds * speed + 2 * (loads_ % 2) + 4 * random_.fraction() - 2 + burst;
  }

 private:
  Random random_{1};
  int loads_ = 0;
};

class CompareTimes : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  /// Program n takes `times[n]` on the noisy machine.
  Comparison compare(const std::vector<double>& times, std::size_t rounds) {
    static const Object object = [] {
      std::string source = ".section xdp,\"ax\"\n";
      for (int i = 0; i < 5; ++i) source += fmt::format("function p{0}\n r0 = {0}\n exit\nend p{0}\n", i);
      return assembled(source);
    }();
    fake.sample = [&](const Function& program) { return machine.time_of(times.at(program.code.front().imm)); };
    std::vector<Contestant> contestants;
    contestants.reserve(times.size());
    for (std::size_t i = 0; i < times.size(); ++i) contestants.push_back({object, i});
    return compare_times(fake, contestants, {}, {.time = {}, .fewest_rounds = rounds});
  }

  int measurable_in_200(double second) {
    int count = 0;
    for (int i = 0; i < 200; ++i) count += compare({100, second}, 40).versions[1].difference.is_measurable ? 1 : 0;
    return count;
  }

  TimingKernel fake;
  NoisyMachine machine;
};

TEST_F(CompareTimes, SeldomTakesNoiseForAChange) { EXPECT_LE(measurable_in_200(100), 4); }

TEST_F(CompareTimes, FindsATenthThroughTheSameNoise) { EXPECT_GE(measurable_in_200(90), 190); }

TEST_F(CompareTimes, HoldsEachOfFiveAgainstTheFirst) {
  const std::vector<double> times{100, 80, 100, 120, 90};
  const Comparison comparison = compare(times, 200);
  EXPECT_EQ(comparison.rounds, 200U);
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Difference& difference = comparison.versions.at(i).difference;
    EXPECT_NEAR(difference.nanoseconds, 1.2 * (times[i] - 100), 3) << i;
    EXPECT_LE(difference.interval.low, difference.nanoseconds);
    EXPECT_GE(difference.interval.high, difference.nanoseconds);
    EXPECT_EQ(difference.is_measurable, times[i] != 100) << i;
  }
}

TEST_F(CompareTimes, GivesEveryVersionEveryPlace) {
  compare({100, 100, 100}, 6);
  EXPECT_THAT(fake.timed, ElementsAre(0, 1, 2, 2, 1, 0, 1, 2, 0, 0, 2, 1, 2, 0, 1, 1, 0, 2));
}

TEST_F(CompareTimes, ClaimsNothingFromTooFewRounds) {
  EXPECT_FALSE(compare({100, 900}, kFewestSamples - 1).versions[1].difference.is_measurable);
  EXPECT_TRUE(compare({100, 900}, kFewestSamples).versions[1].difference.is_measurable);
}

TEST_F(CompareTimes, NeverTimesAnEmulatedKernel) {
  fake.emulated = true;
  EXPECT_THROW(compare({100, 100}, 10), EnvironmentError);
  EXPECT_THAT(fake.timed, ElementsAre());
}

TEST(RunDifference, NamesTheFirstAndPassesOverWhatVariesAnyway) {
  const TestRun first{.outputs = {{1, {1, 2}}, {2, {3, 4}}}, .maps = {{"clock", {0}, {1}}, {"count", {0}, {1}}}};
  const auto after = [&](auto change) {
    TestRun changed = first;
    change(changed);
    return changed;
  };
  EXPECT_EQ(run_difference(first, first), std::nullopt);
  EXPECT_EQ(run_difference(first, after([](TestRun& r) { r.outputs[1].result = 3; })), "packet 2 returns 3, not 2");
  EXPECT_EQ(run_difference(first, after([](TestRun& r) { r.outputs[0].packet[1] = 9; })),
            "packet 1 comes out different at byte 1");
  EXPECT_EQ(run_difference(first, after([](TestRun& r) { r.outputs[0].packet.clear(); })),
            "packet 1 comes out with 0 bytes, not 2");
  EXPECT_EQ(run_difference(first, after([](TestRun& r) { r.maps.pop_back(); })),
            "map count ends with different contents");
  const TestRun later = after([](TestRun& r) { r.maps[0].value = {2}; });
  EXPECT_EQ(run_difference(first, later), "map clock ends with different contents");
  EXPECT_EQ(run_difference(std::array{first, later}, std::array{later, later}), std::nullopt);
  const TestRun unlucky = after([](TestRun& r) { r.outputs[1].result = 3; });
  EXPECT_EQ(run_difference(std::array{first, first}, std::array{unlucky, first}), std::nullopt);
  EXPECT_EQ(run_difference(std::array{first, first}, std::array{unlucky, unlucky}), "packet 2 returns 3, not 2");
}

}  // namespace
}  // namespace bpftrim
