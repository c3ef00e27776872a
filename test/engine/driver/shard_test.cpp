#include <gmock/gmock.h>

#include <numeric>

#include "driver/fake_kernel.h"
#include "driver/optimize/agenda.h"
#include "driver/optimize/optimize.h"
#include "support/error.h"
#include "support/random.h"

namespace bpftrim {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Division, LeavesNoFunctionOutAndNoShardIdle) {
  Random random(5);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<int> sizes(1 + random.below(30));
    for (int& size : sizes) size = 1 + static_cast<int>(random.below(std::uint64_t{2} << random.below(12)));
    const int shards = 1 + static_cast<int>(random.below(12));
    const int total = std::accumulate(sizes.begin(), sizes.end(), 0);
    std::set<std::size_t> covered;
    for (const std::vector<std::size_t>& share : divide(sizes, shards)) {
      ASSERT_FALSE(share.empty()) << trial;
      ASSERT_EQ(std::set(share.begin(), share.end()).size(), share.size()) << trial;
      covered.insert(share.begin(), share.end());
      int load = 0;
      for (const std::size_t function : share) load += sizes[function];
      ASSERT_TRUE(share.size() == 1 || load * shards <= 2 * total) << trial;
    }
    ASSERT_EQ(covered.size(), sizes.size()) << trial;
  }
}

TEST(Division, IsEvenBySizeAndGivesSpareShardsToTheLargest) {
  const Division even = divide({10, 50, 30, 20, 40, 50}, 2);
  EXPECT_THAT(even, ElementsAre(ElementsAre(1, 4, 0), ElementsAre(5, 2, 3)));
  const Division uneven = divide({20, 1800, 30}, 4);
  EXPECT_THAT(uneven, ElementsAre(ElementsAre(1), ElementsAre(1), ElementsAre(1), ElementsAre(2, 0)));
  EXPECT_THAT(divide({}, 2), ElementsAre(IsEmpty(), IsEmpty()));
}

TEST(Division, ShardsCountFromOne) {
  EXPECT_EQ(parse_shard("3/4").index, 3);
  EXPECT_EQ(parse_shard("3/4").count, 4);
  for (const char* text : {"0/4", "5/4", "2", "/4", "1/0", "-1/4", "1/4/2", "1/99999", ""})
    EXPECT_THROW(parse_shard(text), InputError) << text;
}

/// `left` and `right` call `shared`, and `alone` is a group of its own. With four shards each has one of them.
class Shards : public testing::Test {
 protected:
  static constexpr std::chrono::hours kTime{1};

  void SetUp() override {
    REQUIRE_TOOL(kClang);
    inputs.push_back(
        Input::of("in.o", "in.o",
                  compiled("../../driver/fixtures/sites.c", kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH)));
    for (int index = 1; index <= 4; ++index) {
      const std::string text = run({RewriteFile{}}, kTime, {index, 4}).rewrites.text();
      files.push_back(RewriteFile::parse(text, "shard-" + std::to_string(index)));
    }
  }

  [[nodiscard]] OptimizeResult run(const std::vector<RewriteFile>& earlier, std::chrono::hours time = {},
                                   Shard shard = {}) const {
    return optimize(inputs, {.time = time, .shard = shard}, earlier, {}, [](const ProgressNote&) { return false; });
  }

  [[nodiscard]] RewriteFile& file_with(const std::string& function) {
    return *std::ranges::find_if(files, [&](const RewriteFile& file) {
      return std::ranges::any_of(
          file.groups, [&](const GroupRecord& group) { return group.steps_by_function().contains(function); });
    });
  }

  static std::vector<int> sites_in(const OptimizeResult& result) {
    const Object object = Object::parse(result.objects.at(0), "result");
    std::vector<int> sites;
    for (const auto& [function, site] : {std::pair("alone", 15), {"left", 21}, {"right", 31}, {"shared", 42}}) {
      if (Question{object, function_named(object, function), {}}.has(site)) sites.push_back(site);
    }
    return sites;
  }

  std::vector<Input> inputs;
  /// The run's own file, which is empty, and those of the shards.
  std::vector<RewriteFile> files{1};
};

TEST_F(Shards, MergeTheFunctionsOfAGroupWithoutSearching) {
  for (const GroupRecord& group : file_with("shared").groups) {
    EXPECT_THAT(group.steps, Each(Field(&StepRecord::function, "shared")));
    EXPECT_EQ(group.effort, SearchEffort{}) << "no group was searched in full";
  }
  const OptimizeResult merged = run(files);
  EXPECT_THAT(sites_in(merged), IsEmpty());
  EXPECT_THAT(merged.report.warnings, IsEmpty());
  EXPECT_EQ(replay(inputs, merged.rewrites, 1).at(0).bytes, merged.objects.at(0));
  EXPECT_THAT(merged.rewrites.groups, Each(Field(&GroupRecord::searched, IsEmpty())));
  const OptimizeResult again = run({merged.rewrites}, kTime);
  EXPECT_EQ(again.report.effort.enumerated, 0U);
  EXPECT_EQ(again.rewrites.text(), merged.rewrites.text());
}

TEST_F(Shards, ALostOneCostsItsGainsWhichTheNextRunFinds) {
  file_with("shared") = {};
  const OptimizeResult merged = run(files);
  EXPECT_THAT(sites_in(merged), ElementsAre(42));
  EXPECT_EQ(merged.report.effort.coverage.visited, 3);
  EXPECT_THAT(sites_in(run({RewriteFile::parse(merged.rewrites.text(), "merged")}, kTime)), IsEmpty());
}

TEST_F(Shards, AWrongStepGivesWayToTheNextBestSequence) {
  RewriteFile shorter = file_with("alone");
  RewriteFile& wrong = file_with("alone");
  const auto steps_of = [](RewriteFile& file) -> auto& {
    return std::ranges::find(file.groups, "alone", &GroupRecord::name)->steps;
  };
  steps_of(shorter).resize(1);
  steps_of(wrong).back().hunks.back().added = {"r2 = 7"};
  const std::string name = wrong.name;
  EXPECT_THROW(std::ignore = run({wrong}), UnprovedStep) << "in the run's own file it is an error";
  files.push_back(shorter);

  OptimizeResult merged = run(files);
  EXPECT_THAT(merged.report.warnings, ElementsAre(AllOf(HasSubstr(name), HasSubstr("in alone is not proved"))));
  EXPECT_EQ(steps_of(merged.rewrites).size(), 1U);
  EXPECT_EQ(replay(inputs, merged.rewrites, 1).at(0).bytes, merged.objects.at(0));
}

TEST_F(Shards, TheBestSequenceWinsWhicheverFileHasIt) {
  const OptimizeResult whole = run(files);
  const RewriteFile part = file_with("left");
  EXPECT_EQ(run({part, whole.rewrites}).objects, whole.objects);
  EXPECT_EQ(run({whole.rewrites, part}).objects, whole.objects);
}

TEST_F(Shards, ASearchGoesOnUntilItsRecordHasConverged) {
  RewriteFile merged = run(files).rewrites;
  EXPECT_TRUE(run({merged}).report.effort.converged);
  const std::string converged = merged.text();
  merged.groups.front().effort = {SearchEffort::kConverged - 1};
  EXPECT_FALSE(run({merged}).report.effort.converged);
  const OptimizeResult again = run({merged}, kTime);
  EXPECT_EQ(again.report.effort.enumerated, 0U) << "the sweeps are not made again";
  EXPECT_TRUE(again.report.effort.converged);
  EXPECT_EQ(again.rewrites.text(), converged);
}

TEST_F(Shards, OneWithOtherOptionsIsNamed) {
  RewriteFile& other = file_with("alone");
  for (GroupRecord& group : other.groups) group.settings.rules.atomic_add = true;
  const OptimizeResult merged = run(files);
  EXPECT_THAT(merged.report.warnings, ElementsAre(AllOf(HasSubstr(other.name), HasSubstr("allow=atomic-add"))));
  EXPECT_THAT(sites_in(merged), ElementsAre(15));
}

}  // namespace
}  // namespace bpftrim
