#include <gmock/gmock.h>

#include "driver/fake_kernel.h"
#include "driver/optimize/optimize.h"
#include "driver/selection.h"
#include "kernel/host.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

Object fixture(const std::string& name, const std::string& flags = "") {
  return compiled("../../driver/fixtures/" + name, kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH " " + flags);
}

NamedSetup feature_on() { return {"on", {.globals = {{"feature", std::int64_t{1}}}}}; }

/// Ends where the chains would start, so that the result does not depend on the time that it takes.
OptimizeResult rewrite(const Object& object, const Kernels& kernels, const std::vector<NamedSetup>& setups = {},
                       Goal goal = Goal::Size) {
  OptimizeOptions options{.time = std::chrono::hours(1)};
  options.setups = setups;
  options.settings.goal = goal;
  return optimize({Input::of("in.o", "in.o", object)}, options, {}, kernels,
                  [](const ProgressNote& note) { return note.phase == "searching"; });
}

bool has_site(const OptimizeResult& result, const std::string& program, int site) {
  const Object object = Object::parse(result.objects.at(0), "result");
  return Question{object, function_named(object, program), {}}.has(site);
}

TEST(SetupPlan, HasEachDistinctSetupOnceAndThenRodataUnknown) {
  REQUIRE_TOOL(kClang);
  const std::vector<NamedSetup> named{
      feature_on(),
      {"for another object", {.globals = {{"other", std::int64_t{1}}}, .types = {{"xdp*", "xdp"}}}},
      {"action", {.types = {{"guard*", "action"}}}}};
  std::vector<std::string> names;
  for (const NamedSetup& each : plan_setups(fixture("guarded.c"), named)) names.push_back(each.name);
  EXPECT_THAT(names, ElementsAre("default", "on", "action", "default, .rodata unknown", "action, .rodata unknown"));
  EXPECT_EQ(plan_setups(assembled("function f\nr0 = 0\nexit\nend f"), named).size(), 1U);
  EXPECT_EQ(plan_setups(fixture("guarded.c"), {{"default", feature_on().setup}}).front().setup, feature_on().setup);
  EXPECT_THROW(plan_setups(fixture("guarded.c"), {{"wide", {.globals = {{"feature", std::int64_t{1} << 32}}}}}),
               InputError);
}

TEST(OptimizeWithKernels, ProposesTheStepsAfterACulpritAgain) {
  REQUIRE_TOOL(kClang);
  const Kernels kernels = fake_kernels({[](const Question& asked) {
    return asked.program.name != "alone" || (asked.has(12) && asked.has(14)) ? loaded() : refused();
  }});
  const OptimizeResult result = rewrite(fixture("sites.c"), kernels);
  for (const int site : {11, 12, 13, 14, 15})
    EXPECT_EQ(has_site(result, "alone", site), site == 12 || site == 14) << site;
  EXPECT_FALSE(has_site(result, "left", 41));
  EXPECT_THAT(result.rewrites.groups, testing::Each(Field(&GroupRecord::kernels, ElementsAre("0.1"))));
}

TEST(OptimizeWithKernels, UnderTheGoalOfTheVerifierNoKernelPaysForTheGainOfAnother) {
  REQUIRE_TOOL(kClang);
  const Kernels kernels = fake_kernels({[](const Question& asked) { return loaded(asked.has(12) ? 100'000 : 50'000); },
                                        [](const Question& asked) { return loaded(asked.has(12) ? 10'000 : 10'001); }});
  EXPECT_FALSE(has_site(rewrite(fixture("sites.c"), kernels), "alone", 12));
  const OptimizeResult result = rewrite(fixture("sites.c"), kernels, {}, Goal::Verifier);
  EXPECT_TRUE(has_site(result, "alone", 12));
  EXPECT_FALSE(has_site(result, "alone", 13));
}

class OptimizeOnHost : public NeedsHostKernel {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    NeedsHostKernel::SetUp();
    if (!IsSkipped()) kernels.push_back(open_kernel("host"));
  }

  Kernels kernels;
};

TEST_F(OptimizeOnHost, AStepBehindAGuardIsCheckedWithRodataUnknown) {
  const OptimizeResult result = rewrite(fixture("guarded.c"), kernels);
  ASSERT_FALSE(has_site(result, "guarded", 12));
  const OptimizeReport::File& file = result.report.objects.at(0);
  ASSERT_TRUE(file.setups.at(1).setup.unknown_rodata);
  const auto& [before, after] = file.programs.at(0).setups.at(1);
  EXPECT_TRUE(after.at(0).loaded);
  EXPECT_LT(after.at(0).verified_instructions, before.at(0).verified_instructions);
  EXPECT_GT(after.at(0).verified_instructions, file.programs.at(0).after.at(0).verified_instructions);
  EXPECT_THAT(file.unwalked, testing::Optional(IsEmpty()));
}

TEST_F(OptimizeOnHost, AStepThatNoVerifierWalksIsReportedUntilASetupReachesIt) {
  const Object object = fixture("guarded.c", "-DNEEDS_CONSTANTS");
  const OptimizeReport::File file = rewrite(object, kernels).report.objects.at(0);
  EXPECT_FALSE(file.programs.at(0).setups.at(1).before.at(0).loaded);
  ASSERT_TRUE(file.unwalked);
  ASSERT_EQ(file.unwalked->size(), 1U);
  EXPECT_EQ(file.unwalked->front().function, "guarded");
  EXPECT_THAT(file.unwalked->front().lines, ElementsAre(Field(&SourceLine::text, "if (feature) SITE(12);")));

  EXPECT_THAT(rewrite(object, kernels, {feature_on()}).report.objects.at(0).unwalked, testing::Optional(IsEmpty()));
}

}  // namespace
}  // namespace bpftrim
