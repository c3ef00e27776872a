#include "driver/watch/policy.h"

#include <gmock/gmock.h>

#include <random>

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const SiteId kSite{"program", 7};

/// One site in the map "table", a period of a second, and a specializer that takes the keys with 1% of the samples.
class PolicyTest : public testing::Test {
 protected:
  /// 100,000 lookups: `hot_share` of them for the 50 keys from `first_hot`, and the rest for any of a million.
  void run_cycle(double hot_share, std::uint32_t first_hot = 0) {
    policy.begin_cycle(++now, 1, 0.2);
    if (is_open) policy.note_samples(kSite, window(hot_share, first_hot));
    Specialization wanted;
    policy.choose(wanted, {kSite});
    if (wanted != planned) {
      ++plans;
      policy.adopt(wanted, report_on(wanted));
      policy.choose(planned, {kSite});
    }
    sample_rate = policy.sample_rate(kSite);
    is_open = planned.sampled.contains(kSite) && sample_rate != 0;
    open_cycles += is_open ? 1 : 0;
  }

  void run_cycles(int count, double hot_share, std::uint32_t first_hot = 0) {
    for (int i = 0; i < count; ++i) run_cycle(hot_share, first_hot);
  }

  static Bytes key_of(std::uint32_t number) {
    return {std::uint8_t(number), std::uint8_t(number >> 8), std::uint8_t(number >> 16)};
  }

  WatchPolicy policy{1};
  Specialization planned;
  double now = 0;
  std::uint32_t sample_rate = 0;
  bool is_open = false;
  int plans = 0;
  int open_cycles = 0;

 private:
  SampleWindow window(double hot_share, std::uint32_t first_hot) {
    SampleWindow seen{.map = "table", .lookups = 100'000, .seconds = 1};
    for (std::uint64_t i = 0; i < seen.lookups * sample_rate >> 32; ++i)
      ++seen.keys[key_of(random_() % 1000 < hot_share * 1000 ? first_hot + random_() % 50 : random_() % 1'000'000)];
    return seen;
  }

  static SpecializationReport report_on(const Specialization& wanted) {
    SpecializationReport::Site site{.id = kSite, .map = "table", .reason = "no keys are hot", .nanoseconds_before = 60};
    for (const auto& [id, keys] : wanted.traffic)
      site.keys = std::ranges::count_if(keys, [](const auto& each) { return each.second >= 10; });
    if (site.keys > 0) {
      site.passes = {SitePass::HotKeys};
      site.answered = 0.95;
      site.nanoseconds_after = 10;
    }
    return {.sites = {site}};
  }

  std::mt19937 random_{1};
};

TEST(SampleRate, TakesAsManySamplesFromAnyTraffic) {
  SampleRate rate(2);
  for (const std::uint64_t per_second : {100'000, 50'000'000}) {
    rate.note_lookups(per_second / 2, 0.5);
    EXPECT_NEAR(2.0 * per_second * rate.at(0) / 0x1p32, SampleRate::kSamplesInAPeriod, 1);
  }
  rate.note_lookups(10, 1);
  EXPECT_EQ(rate.at(0), 1U << 30);
}

TEST(Backoff, DoublesUpToALimitAndRecovers) {
  Backoff backoff;
  std::vector<double> rests;
  for (int i = 0; i < 10; ++i) rests.push_back(backoff.fail(0, 0.5));
  EXPECT_THAT(rests, ElementsAre(1, 2, 4, 8, 16, 32, 64, 128, 128, 128));
  EXPECT_TRUE(backoff.is_active(127));
  EXPECT_FALSE(backoff.is_active(128));
  for (int i = 0; i < 20; ++i) backoff.succeed();
  EXPECT_EQ(backoff.fail(0, 0.5), 1);
}

TEST_F(PolicyTest, KeepsAPlanAndStopsSamplingWhileTrafficIsStable) {
  run_cycles(200, 0.95);
  EXPECT_EQ(plans, 2);  // One that samples, and one with the hot keys.
  EXPECT_LT(open_cycles, 20);
  EXPECT_GT(open_cycles, 10);
  EXPECT_THAT(policy.take_notes(), IsEmpty());
}

TEST_F(PolicyTest, FollowsAHotSetThatMoves) {
  run_cycles(50, 0.95);
  run_cycles(17, 0.95, 5000);
  EXPECT_GE(planned.traffic.at(kSite).at(key_of(5000)), 10);
  EXPECT_EQ(plans, 3);
  EXPECT_THAT(policy.take_notes(), IsEmpty());
}

TEST_F(PolicyTest, BacksOffFromUniformTrafficAndReturns) {
  run_cycles(500, 0);
  EXPECT_LE(open_cycles, 10);
  EXPECT_THAT(planned.plain_sites, ElementsAre(kSite));
  EXPECT_FALSE(policy.admits("table"));
  EXPECT_EQ(policy.take_notes().at(2), "the lookup in table at program+7 rests for 8 s: no keys are hot");
  run_cycles(260, 0.95);
  EXPECT_THAT(planned.plain_sites, IsEmpty());
  EXPECT_TRUE(planned.traffic.contains(kSite));
}

TEST_F(PolicyTest, BacksOffFromHotKeysThatNeverLast) {
  for (std::uint32_t cycle = 0; cycle < 100; ++cycle) run_cycle(0.95, cycle * 100);
  EXPECT_LE(plans, 18);
  EXPECT_THAT(policy.take_notes(), testing::AllOf(testing::SizeIs(6), testing::Each(HasSubstr("are not hit"))));
}

TEST_F(PolicyTest, LeavesOutAMapThatIsUpdatedAllTheTime) {
  const auto cycle = [&](double idle, std::uint64_t updates) {
    policy.begin_cycle(now += idle, idle, 0.2);
    policy.note_updates("busy", updates);
    policy.note_updates("calm", 0);
    return policy.admits("busy");
  };
  for (int i = 0; i < 10; ++i) EXPECT_TRUE(cycle(0.9, 1000)) << "bursts with pauses";
  EXPECT_TRUE(cycle(0.01, 1));
  EXPECT_TRUE(cycle(0.01, 1));
  for (int i = 0; i < 20; ++i) EXPECT_FALSE(cycle(i == 0 ? 0.01 : 1, 100));
  EXPECT_TRUE(policy.admits("calm"));
  EXPECT_THAT(policy.take_notes(), ElementsAre("busy rests for 2 s: it is updated all the time", HasSubstr("4 s"),
                                               HasSubstr("8 s"), HasSubstr("16 s")));
  EXPECT_TRUE(cycle(16, 0));
}

TEST_F(PolicyTest, BacksOffFromASiteGuardThatDoesNotLast) {
  const auto cycle = [&](bool has_held) {
    policy.begin_cycle(++now, 1, 0.2);
    policy.note_site_guard("flows", has_held);
    return policy.admits("flows");
  };
  EXPECT_TRUE(cycle(true));
  EXPECT_TRUE(cycle(false));
  EXPECT_FALSE(cycle(false));
  EXPECT_THAT(policy.take_notes(), ElementsAre("flows rests for 2 s: the program writes its hot entries at once"));
}

}  // namespace
}  // namespace bpftrim
