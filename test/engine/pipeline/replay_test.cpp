#include "pipeline/replay.h"

#include <gmock/gmock.h>

#include "object/toolchain.h"
#include "pipeline/optimize.h"

namespace bpftrim {
namespace {

using testing::Contains;
using testing::IsEmpty;

class Replays : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  static Input built(const std::string& path, const std::string& name, const std::string& flags) {
    return Input::of(path, name,
                     compiled("../../pipeline/fixtures/replayed.c", kClang,
                              "-idirafter /usr/include/" BPFTRIM_MULTIARCH " " + flags));
  }

  static OptimizeResult optimized(const std::vector<Input>& inputs) {
    return optimize(inputs, {.time = std::chrono::hours(1)}, {RewriteFile{}}, {},
                    [](const ProgressNote&) { return false; });
  }
};

TEST_F(Replays, AnObjectAloneGetsItsOwnStepsAndNoHigherIsa) {
  const OptimizeResult both =
      optimized({built("new/p.o", "new/p.o", "-mcpu=v4"), built("old/p.o", "old/p.o", "-mcpu=v3")});
  const Replayed alone = replay({built("build/old/p.o", "p.o", "-mcpu=v3")}, both.rewrites, 1).at(0);
  EXPECT_THAT(alone.stale_groups, IsEmpty());
  EXPECT_EQ(alone.bytes, both.objects.at(1));

  const OptimizeResult newer = optimized({built("p.o", "p.o", "-mcpu=v4")});
  const Replayed older = replay({built("p.o", "p.o", "-mcpu=v3")}, newer.rewrites, 1).at(0);
  EXPECT_THAT(older.stale_groups, Contains("widen"));
  EXPECT_EQ(Input::of("", "", Object::parse(older.bytes, "")).isa(), 3);
}

TEST_F(Replays, StepsLapseWhenACalleeBecomesGlobal) {
  const Input input = built("p.o", "p.o", "-mcpu=v3");
  OptimizeResult result = optimized({input});
  EXPECT_THAT(replay({built("p.o", "p.o", "-mcpu=v3 -DLINKAGE=")}, result.rewrites, 1).at(0).stale_groups,
              Contains("caller"));

  // As files were written before the digest told.
  for (GroupRecord& record : result.rewrites.groups)
    record.input = std::ranges::find(input.groups, record.name, &Group::name)->fingerprint;
  EXPECT_EQ(replay({input}, result.rewrites, 1).at(0).bytes, result.objects.at(0));
}

TEST_F(Replays, AProgramWithBothTimestampFieldsHasNoSteps) {
  const std::vector<GroupRecord> groups = optimized({built("p.o", "p.o", "-mcpu=v3")}).rewrites.groups;
  const auto steps_of = [&](const std::string& name) {
    return std::ranges::find(groups, name, &GroupRecord::name)->steps.size();
  };
  EXPECT_EQ(steps_of("stamp"), 0);
  EXPECT_GT(steps_of("caller"), 0);
}

}  // namespace
}  // namespace bpftrim
