#include "driver/replay/replay.h"

#include <gmock/gmock.h>

#include "driver/optimize/optimize.h"
#include "elf/toolchain.h"

namespace bpftrim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

class Replays : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  static Input built(const std::string& path, const std::string& name, const std::string& flags) {
    return Input::of(
        path, name,
        compiled("../../driver/fixtures/replayed.c", kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH " " + flags));
  }

  static Input with_levels() {
    return Input::of("p.o", "p.o", compiled("../../driver/fixtures/levels.c", kClang, "-mcpu=v4"));
  }

  static OptimizeResult optimized(const std::vector<Input>& inputs, const Settings& settings = {.rules = {.isa = 0}},
                                  const RewriteFile& earlier = {}) {
    return optimize(inputs, {.time = std::chrono::hours(1), .settings = settings}, {earlier}, {},
                    [](const ProgressNote&) { return false; });
  }

  /// The functions of `levels.c` whose shift pair has become a sign-extending move.
  static std::set<std::string> widened_in(const Bytes& bytes) {
    const Object object = Object::parse(bytes, "result");
    std::set<std::string> names;
    for (const Function& function : object.functions()) {
      if (std::ranges::any_of(function.code, [](const Insn& insn) { return insn.is(Alu::MovSx32); }))
        names.insert(function.name);
    }
    return names;
  }
};

TEST_F(Replays, AnObjectAloneGetsItsOwnSteps) {
  const OptimizeResult both =
      optimized({built("new/p.o", "new/p.o", "-mcpu=v4"), built("old/p.o", "old/p.o", "-mcpu=v3")});
  const Replayed alone = replay({built("build/old/p.o", "p.o", "-mcpu=v3")}, both.rewrites, 1).at(0);
  EXPECT_THAT(alone.stale_groups, IsEmpty());
  EXPECT_EQ(alone.bytes, both.objects.at(1));
}

TEST_F(Replays, AGroupGetsNoIsaLevelThatWouldCostItAKernel) {
  const std::vector<Input> inputs{with_levels()};
  const auto widened = [&](int isa, KernelVersion oldest) {
    const OptimizeResult result = optimized(inputs, {.rules = {.isa = isa}, .oldest_kernel = oldest});
    EXPECT_EQ(replay(inputs, result.rewrites, 1).at(0).bytes, result.objects.at(0));
    return widened_in(result.objects.at(0));
  };
  EXPECT_THAT(widened(0, {5, 10}), ElementsAre("modern"));
  EXPECT_THAT(widened(4, {5, 10}), ElementsAre("modern"));
  EXPECT_THAT(widened(0, {6, 6}), ElementsAre("guarded", "modern", "shared"));
  EXPECT_THAT(widened(4, {6, 6}), ElementsAre("guarded", "modern", "plain", "shared"));
}

TEST_F(Replays, OlderStepsWithTheIsaLevelOfTheirObjectAreLeftOut) {
  const std::vector<Input> inputs{with_levels()};
  RewriteFile older = optimized(inputs, {.rules = {.isa = 4}, .oldest_kernel = {6, 6}}).rewrites;
  for (GroupRecord& record : older.groups) {
    record.settings.oldest_kernel = {5, 10};
    record.checker = 1;
  }
  const Replayed applied = replay(inputs, older, 1).at(0);
  EXPECT_THAT(applied.refused_groups, Contains(Field(&RefusedGroup::reason, HasSubstr("needs ISA v4"))));
  EXPECT_THAT(widened_in(applied.bytes), ElementsAre("modern"));
  EXPECT_THAT(widened_in(optimized(inputs, {.rules = {.isa = 0}}, older).objects.at(0)), ElementsAre("modern"));
}

TEST_F(Replays, StepsLapseWhenACalleeBecomesGlobal) {
  const Input input = built("p.o", "p.o", "-mcpu=v3");
  const OptimizeResult result = optimized({input});
  EXPECT_THAT(replay({built("p.o", "p.o", "-mcpu=v3 -DLINKAGE=")}, result.rewrites, 1).at(0).stale_groups,
              Contains("caller"));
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
