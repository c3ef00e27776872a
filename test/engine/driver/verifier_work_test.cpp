#include <gmock/gmock.h>

#include "driver/optimize/loaded_programs.h"
#include "driver/optimize/optimize.h"
#include "formats/cost_file.h"
#include "kernel/each_kernel.h"

namespace bpftrim {
namespace {

Input many_paths(const std::string& flags = "") {
  return Input::of(
      "paths.o", "paths.o",
      compiled("../../driver/fixtures/paths.c", kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH " " + flags));
}

/// One guest serves all tests.
class VerifierWorkOnGuest : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    REQUIRE_TOOL(kQemu);
    if (kernels.empty()) kernels.push_back(open_kernel("6.1"));
  }
  static void TearDownTestSuite() { kernels.clear(); }

  static OptimizeResult optimized(const Input& input, Goal goal) {
    OptimizeOptions options{.time = std::chrono::hours(1)};
    options.settings.goal = goal;
    options.costs = default_cost_profile();
    return optimize({input}, options, {}, kernels, [](const ProgressNote& note) { return note.phase == "searching"; });
  }

  static inline Kernels kernels;
};

TEST_F(VerifierWorkOnGuest, TheModelCountsAsTheKernelDoes) {
  const Input input = many_paths();
  const LoadedPrograms programs(input);
  for (const LoadSetup& setup : {LoadSetup{}, LoadSetup{.globals = {{"rounds", std::int64_t{12}}}}}) {
    for (const std::size_t program : input.programs()) {
      ProgramCode code;
      for (const std::size_t function : programs.functions_of(program))
        code.emplace_back(input.function(function).code);
      const WalkResult modelled = walk_program(programs.load(program, {6, 1}, setup), code);
      const LoadResult real = kernels.front()->load(input.object, {program}, setup).at(0);
      ASSERT_TRUE(real.loaded) << real.reason;
      EXPECT_NEAR(modelled.instructions, real.verified_instructions, real.verified_instructions * 0.02)
          << input.function(program).name;
      EXPECT_EQ(modelled.doubts, 0) << input.function(program).name;
    }
  }
}

TEST_F(VerifierWorkOnGuest, TheGoalCutsMoreThanSizeDoesAndItsStepsReplay) {
  const Input input = many_paths();
  const auto work_of = [](const OptimizeResult& result) {
    std::uint32_t sum = 0;
    for (const OptimizeReport::Program& program : result.report.objects.at(0).programs)
      sum += program.after.at(0).verified_instructions;
    return sum;
  };
  const OptimizeResult result = optimized(input, Goal::Verifier);
  for (const OptimizeReport::Program& program : result.report.objects.at(0).programs) {
    EXPECT_LT(program.after.at(0).verified_instructions, program.before.at(0).verified_instructions) << program.name;
    EXPECT_LE(program.slots_after, program.slots_before * 1.03) << program.name;
  }
  EXPECT_LT(work_of(result), work_of(optimized(input, Goal::Size)) / 2);

  const std::string text = result.rewrites.text();
  EXPECT_THAT(text, testing::HasSubstr("goal=verifier"));
  OptimizeOptions replaying{.time = {}};
  replaying.settings.goal = Goal::Verifier;
  EXPECT_EQ(
      optimize({input}, replaying, {RewriteFile::parse(text, "text")}, {}, [](const ProgressNote&) { return false; })
          .objects,
      result.objects);
}

TEST_F(VerifierWorkOnGuest, AProgramPastTheLimitLoadsUnderTheGoalOfSize) {
  const OptimizeResult result = optimized(many_paths("-DPAST_LIMIT"), Goal::Size);
  const OptimizeReport::Program& program = result.report.objects.at(0).programs.at(0);
  EXPECT_TRUE(exceeds_work_limit(program.before.at(0))) << program.before.at(0).reason;
  EXPECT_TRUE(program.after.at(0).loaded);
}

}  // namespace
}  // namespace bpftrim
