// `optimize --goal latency` on calls that repeat a lookup, and on small callees.

#include "calls/call_removal.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::Not;

class RepeatsAndCallees : public LatencyGoal {
 protected:
  /// The functions that have a step of this kind.
  static std::set<std::string> with_step(const std::map<std::string, StepNames>& steps, const std::string& kind) {
    std::set<std::string> functions;
    for (const auto& [function, names] : steps) {
      if (names.contains(kind)) functions.insert(function);
    }
    return functions;
  }

  static void expect_replay(const std::string& said) {
    EXPECT_THAT(engine("verify p.o out.o --rewrites steps").out, HasSubstr(said));
    engine("apply p.o -o again.o --rewrites steps");
    EXPECT_EQ(read_file("again.o"), read_file("out.o"));
  }

  static void expect_same_runs(const std::string& kernel_name, const Object& original, const std::string& only = "") {
    const std::unique_ptr<Kernel> kernel = open_kernel(kernel_name);
    for (const Function& function : original.functions()) {
      if (!function.is_program || (!only.empty() && function.name != only)) continue;
      const RunsBeside runs = run_beside(*kernel, original, result(), function.name);
      EXPECT_GT(runs.inputs, 0) << function.name << " on " << kernel_name;
      EXPECT_EQ(runs.differences, 0) << function.name << " on " << kernel_name;
    }
  }
};

TEST_F(RepeatsAndCallees, RepeatedCallsGoWhereOneThreadCannotTell) {
  const Object original = build("", "entries");
  EXPECT_THAT(with_step(optimize(" --allow merge-shared"), "same-entry"),
              testing::UnorderedElementsAre("add", "writes_back", "looks_twice", "stores_key_twice"));
  expect_replay("merge-shared, for latency");
  expect_same_runs("host", original);
}

TEST_F(RepeatsAndCallees, RepeatedCallsStayWithoutBothTheRuleAndTheGoal) {
  build("", "entries");
  EXPECT_THAT(with_step(optimize(), "same-entry"), testing::IsEmpty());
  build("", "entries");
  engine("optimize p.o -o out.o --rewrites steps --time 1 --kernel none --allow merge-shared");
  EXPECT_THAT(engine("verify p.o out.o --rewrites steps").out, Not(HasSubstr("for latency")));
  EXPECT_THAT(read_text_file("steps"), Not(HasSubstr("same-entry")));

  // A file cannot have these steps and name only the narrower assumption.
  build("", "entries");
  optimize(" --allow merge-shared");
  std::string text = read_text_file("steps");
  const std::string goal = " goal=latency";
  for (std::size_t at = 0; (at = text.find(goal)) != std::string::npos;) text.erase(at, goal.size());
  write_file("steps", text);
  const Finished verdict = engine("verify p.o out.o --rewrites steps", 1);
  EXPECT_THAT(verdict.out + verdict.err, HasSubstr("call-same-entry"));
}

TEST_F(RepeatsAndCallees, FunctionsThatNoTracerCanAttachToAreInlined) {
  const Object original = build("-g0 -DWITHOUT_BTF", "callees");
  EXPECT_THAT(with_step(optimize(), "inline"),
              testing::UnorderedElementsAre("mixes_twice", "lends_frame", "lends_context"));
  EXPECT_THAT(function_named(result(), "mixes_twice").callees, testing::IsEmpty());
  expect_replay("proved");
  expect_same_runs("host", original);

  build("-g0 -DWITHOUT_BTF", "callees");
  EXPECT_THAT(with_step(optimize(" --exclude mix"), "inline"),
              testing::UnorderedElementsAre("lends_frame", "lends_context"));
}

TEST_F(RepeatsAndCallees, OtherFunctionsAndLoopsAreInlinedOnRequest) {
  build("", "callees");
  std::string said;
  EXPECT_THAT(with_step(optimize("", &said), "inline"), testing::IsEmpty());
  EXPECT_THAT(said, HasSubstr("--allow inline"));

  const Object original = build("", "callees");
  const std::map<std::string, StepNames> steps = optimize(" --allow inline --allow perfmon");
  EXPECT_THAT(with_step(steps, "inline"), testing::UnorderedElementsAre("mixes_twice", "lends_frame", "lends_context",
                                                                        "borrows_references", "loops"));
  EXPECT_TRUE(steps.at("lends_context").contains("direct")) << "other rules miss the inlined lines";
  expect_replay("no fentry or fexit program");
  expect_same_runs("host", original);
  REQUIRE_TOOL("qemu-system-x86_64");
  expect_same_runs("6.1", original, "loops");
}

}  // namespace
}  // namespace bpftrim
