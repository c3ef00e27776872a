#include "kernel/acceptance.h"

#include <gmock/gmock.h>

#include "driver/fake_kernel.h"
#include "driver/input.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::Optional;

LoadResult loaded_as(const std::string& type, const std::string& inner_map = "") {
  return {.loaded = true, .type = type, .inner_map = inner_map};
}

TEST(Acceptance, AResultMustLoadInTheSettingOfItsOriginal) {
  for (const VerifierWork work : {VerifierWork::Bounded, VerifierWork::MayGrow}) {
    EXPECT_FALSE(objection_to(loaded(), loaded(), work));
    EXPECT_EQ(objection_to(refused(), loaded(), work), "the verifier objects");
    EXPECT_TRUE(objection_to(loaded_as("xdp"), loaded_as("sched_cls"), work));
    EXPECT_TRUE(objection_to(loaded_as("xdp", "a"), loaded_as("xdp", "b"), work));
  }
}

TEST(Acceptance, NothingIsLostWhereTheOriginalIsRefusedOrTheKernelIsSilent) {
  const LoadResult silence{.is_unanswered = true};
  EXPECT_FALSE(objection_to(refused(), refused(), VerifierWork::Bounded));
  EXPECT_FALSE(objection_to(silence, loaded(), VerifierWork::Bounded));
  EXPECT_FALSE(loads_anywhere({silence, refused()}));
  EXPECT_TRUE(loads_anywhere({silence, loaded()}));
}

TEST(Acceptance, OnlyStepsAreHeldToTwoPercentMoreWork) {
  EXPECT_FALSE(objection_to(loaded(1020), loaded(1000), VerifierWork::Bounded));
  EXPECT_TRUE(objection_to(loaded(1021), loaded(1000), VerifierWork::Bounded));
  EXPECT_FALSE(objection_to(loaded(900'000), loaded(1000), VerifierWork::MayGrow));
}

TEST(Acceptance, UnderTheGoalOfTheVerifierThereIsNoMoreWorkAtAll) {
  EXPECT_FALSE(objection_to(loaded(1000), loaded(1000), VerifierWork::MayNotGrow));
  EXPECT_TRUE(objection_to(loaded(1001), loaded(1000), VerifierWork::MayNotGrow));
}

/// The first two programs of sites.c are the originals. Its kernel gives the verdicts that a test has put into
/// `answers`.
class Baselines : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    input = Input::of("sites.o", "sites.o",
                      compiled("../../driver/fixtures/sites.c", kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH));
    programs = input->programs();
    programs.resize(2);
  }

  LoadBaseline baseline(const LoadResult& first, const LoadResult& second) {
    answers = {first, second};
    return {input->object, programs, load_targets(input->object, kernels, {{"debug", {.unknown_rodata = true}}})};
  }

  std::optional<std::string> objection_to_fused(const LoadBaseline& members, const LoadResult& fused) {
    answers = {fused};
    return members.objection_to_fused(input->object, {programs[0]});
  }

  std::optional<Input> input;
  std::vector<std::size_t> programs;
  std::vector<LoadResult> answers;
  Kernels kernels = fake_kernels({[this](const Question& asked) {
    return answers.at(asked.program.name == input->function(programs[0]).name ? 0 : 1);
  }});
};

TEST_F(Baselines, HoldEachTwinToItsOwnOriginal) {
  const LoadBaseline originals = baseline(refused(), loaded());
  EXPECT_THAT(originals.unloadable(), testing::ElementsAre(programs[0]));
  EXPECT_FALSE(originals.objection_to_twins(input->object, programs));
  answers = {loaded(), refused()};
  EXPECT_EQ(originals.objection_to_twins(input->object, programs),
            input->function(programs[1]).name + ": Linux 0.1 refuses it under debug: the verifier objects");
}

TEST_F(Baselines, HoldAFusedProgramToAllOfItsMembers) {
  const LoadBaseline members = baseline(loaded_as("xdp"), loaded_as("xdp", "flows"));
  EXPECT_FALSE(objection_to_fused(members, loaded_as("xdp", "flows")));
  EXPECT_THAT(objection_to_fused(members, refused()), Optional(HasSubstr("the verifier objects")));
  EXPECT_THAT(objection_to_fused(members, loaded_as("sched_cls")), Optional(HasSubstr("another type")));
  EXPECT_FALSE(objection_to_fused(members, {.is_unanswered = true}));
  EXPECT_FALSE(objection_to_fused(baseline(loaded(), refused()), refused()));
}

}  // namespace
}  // namespace bpftrim
