// `optimize --goal latency` on programs whose time goes to calls.

#include "calls/call_removal.h"

namespace bpftrim {
namespace {

TEST_F(LatencyGoal, GivesProvedResultsThatRunAndLoadAsTheOriginalsDo) {
  const Object original = build();
  const std::map<std::string, StepNames> expected{{"fixed_load", {"direct"}},
                                                  {"varying_load", {"direct"}},
                                                  {"rewriting", {"direct", "direct"}},
                                                  {"frame_copy", {"direct", "direct"}},
                                                  {"folded_sum", {"sum"}},
                                                  {"noting_flow", {"in-place"}},
                                                  {"either_map", {"split", "split"}},
                                                  {"asking_twice", {"unused", "keep", "once"}}};
  EXPECT_EQ(optimize(), expected);
  engine("verify p.o out.o --rewrites steps");
  engine("apply p.o -o again.o --rewrites steps");
  EXPECT_EQ(read_file("again.o"), read_file("out.o"));
  EXPECT_EQ(optimize(), expected) << "a second run guards a fallback";

  const std::unique_ptr<Kernel> host = open_kernel("host");
  for (const auto& [program, steps] : expected) {
    const RunsBeside runs = run_beside(*host, original, result(), program);
    EXPECT_GT(runs.inputs, 0) << program;
    EXPECT_EQ(runs.differences, 0) << program;
  }
  REQUIRE_TOOL("qemu-system-x86_64");
  for (const char* name : {"5.10", "6.1", "6.12"}) {
    const std::unique_ptr<Kernel> guest = open_kernel(name);
    for (const auto& [program, steps] : expected) {
      const auto loads = [&, &wanted = program](const Object& object) {
        return guest->load(object, {index_of(object, wanted)}).at(0);
      };
      const LoadResult after = loads(result());
      EXPECT_EQ(after.loaded, loads(original).loaded) << program << " on " << name << ": " << after.reason;
    }
  }
}

TEST_F(LatencyGoal, LeavesOtherGoalsTheirCalls) {
  build();
  optimize();
  engine("optimize p.o -o out.o --rewrites steps --time 1 --kernel none");
  EXPECT_THAT(read_text_file("steps"), testing::Not(testing::HasSubstr("call-direct")));
}

TEST_F(LatencyGoal, NeedsNoRightsThatTheOriginalDoesWithout) {
  std::string said;
  build("-DONLY_HELPERS");
  EXPECT_THAT(optimize("", &said), testing::IsEmpty());
  EXPECT_THAT(said, testing::HasSubstr("--allow perfmon"));
  build("-DONLY_HELPERS");
  EXPECT_TRUE(optimize(" --allow perfmon").contains("fixed_load"));

  const Object original = build("-DONLY_PACKETS");
  const std::map<std::string, StepNames> steps = optimize();
  EXPECT_TRUE(steps.contains("fixed_load"));
  EXPECT_FALSE(steps.contains("varying_load"));
  REQUIRE_TOOL("qemu-system-x86_64");
  const std::unique_ptr<Kernel> guest = open_kernel("6.12");
  const auto loads = [&](const Object& object, const std::string& program) {
    return guest->load(object, {index_of(object, program)}, {.without_perfmon = true}).at(0).loaded;
  };
  for (const auto& [program, names] : steps) EXPECT_EQ(loads(result(), program), loads(original, program)) << program;

  build("-DONLY_PACKETS");
  optimize(" --allow perfmon");
  EXPECT_TRUE(loads(original, "varying_load"));
  EXPECT_FALSE(loads(result(), "varying_load"));
}

}  // namespace
}  // namespace bpftrim
