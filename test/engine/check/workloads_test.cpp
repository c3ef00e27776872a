#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "check/command.h"
#include "driver/check/judges.h"
#include "kernel/kernel.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

class Workloads : public CheckCommand {
 protected:
  static constexpr const char* kDeclared =
      "kernels: host\n"
      "configurations: {chatty: {globals: {chatty: 1}}}\n"
      "workloads: {web: {programs: entry, slots: 'jumps:1=stage', configuration: chatty}}\n";

  void SetUp() override {
    CheckCommand::SetUp();
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
    build_chain("before/chain.o", 1);
    build_chain("after/chain.o", 3);
  }

  /// `entry` is the same in all builds. The program that it tail-calls makes so many calls, if `chatty` is set.
  static void build_chain(const std::string& path, int calls) {
    build(path, R"(
      struct { int (*type)[3]; int (*max_entries)[2]; int *key; int *value; } jumps SEC(".maps");
      static long (*tail_call)(void *, void *, unsigned) = (void *)12;
      static long (*numa_node)(void) = (void *)42;
      const volatile int chatty = 0;
      SEC("xdp") int entry(void *context) { tail_call(context, &jumps, 1); return 1; }
      SEC("xdp") int stage(void *context) {
        _Pragma("unroll") for (int i = 0; i < CALLS; ++i) if (chatty) numa_node();
        return 2;
      })",
          fmt::format("-g -DCALLS={}", calls));
  }
};

TEST_F(Workloads, CallsBehindATailCallBreakABudgetAgainstObjectsAndASavedReport) {
  configure(std::string(kDeclared) + "budgets: {calls: +1}");
  ASSERT_EQ(bpftrim("stats before/chain.o --report saved.json"), 0) << err;
  EXPECT_THAT(out, HasSubstr("calls per run"));
  EXPECT_EQ(bpftrim("check after/chain.o --base before --json"), 1) << err;
  const nlohmann::json entry = nlohmann::json::parse(out)["objects"][0]["programs"][0];
  EXPECT_EQ(entry["change"], "unchanged");
  EXPECT_EQ(entry["runs"][0]["calls"]["growth"], 2);
  EXPECT_EQ(entry["budgets"][0]["workload"], "web");
  EXPECT_TRUE(entry["runs"][0]["time"].contains("base"));

  EXPECT_EQ(bpftrim("check after/chain.o --base saved.json --budget time=+500%"), 1);
  EXPECT_THAT(out, HasSubstr("failure: after/chain.o: entry: calls is"));
  EXPECT_THAT(out,
              HasSubstr("undecided: after/chain.o: entry: time=+500% cannot be judged on host under the workload web"));
}

TEST_F(Workloads, ABudgetWithoutAFigureDoesNotPass) {
  configure("kernels: host");
  EXPECT_EQ(bpftrim("check after/chain.o --budget calls=9"), 3);
  EXPECT_THAT(out, HasSubstr("without a workload"));
  configure(kDeclared);
  EXPECT_EQ(bpftrim("check after/chain.o --budget time=9 --kernel none"), 3);
  EXPECT_EQ(bpftrim("check after/chain.o --budget stage:calls=9 --program stage"), 3);
  EXPECT_EQ(bpftrim("check after/chain.o --budget calls=9 --program stage"), 0) << out;
  configure("kernels: none\nworkloads: {web: {programs: entrance}}");
  EXPECT_EQ(bpftrim("check after/chain.o"), 1);
  EXPECT_THAT(out, HasSubstr(R"(no program matches "entrance" of the workload web)"));
  configure("kernels: none\nworkloads: {web: {programs: entry, maps: {rules: rules.json}}}");
  EXPECT_EQ(bpftrim("check after/chain.o"), 2);
  EXPECT_THAT(err, HasSubstr(R"(bpftrim.yml:3: workload web: after/chain.o: has no map "rules")"));
}

TEST_F(Workloads, BenchRunsThemUnlessTheFlagsNameFiles) {
  configure(kDeclared);
  ASSERT_EQ(bpftrim("bench before/chain.o after/chain.o --json"), 0) << err;
  const nlohmann::json programs = nlohmann::json::parse(out)["programs"];
  ASSERT_EQ(programs.size(), 1);
  EXPECT_EQ(programs[0]["workload"], "web");
  EXPECT_EQ(programs[0]["calls_after"]["total"].get<double>() - programs[0]["calls_before"]["total"].get<double>(), 2);
  write_file(scratch_file("rodata.json"),
             R"([{"key": ["0x00", "0x00", "0x00", "0x00"], "value": ["0x01", "0x00", "0x00", "0x00"]}])");
  ASSERT_EQ(bpftrim("bench before/chain.o after/chain.o --json --kernel none --map .rodata=rodata.json"), 0) << err;
  EXPECT_TRUE(nlohmann::json::parse(out)["workload"]["name"].is_null());
}

/// The level of what a budget finds for one program with this time on each of some kernels.
Level level_for_time(const std::string& limit, const std::vector<std::optional<RunFigure>>& times, bool loads = true) {
  MeasuredProgram program{.name = "entry", .workloads = {{"web", "default"}}, .base = Figures{}};
  Measurement measurement{.base = BaseComparison{.shared_objects = 1}};
  for (const std::optional<RunFigure>& time : times) {
    const std::string kernel = std::to_string(measurement.kernels.size());
    measurement.kernels.push_back({kernel, "6.12.0"});
    program.figures.loads.push_back({.kernel = kernel, .configuration = "default", .result = {.loaded = loads}});
    program.figures.runs.push_back({.workload = "web",
                                    .kernel = kernel,
                                    .configuration = "default",
                                    .is_emulated = !time,
                                    .time = time.value_or(RunFigure{})});
  }
  measurement.objects.push_back({.programs = {program}});
  const Level level = gravest(apply_budget(parse_budget_flag("time=" + limit, false), measurement, false));
  const bool is_judged = level == Level::Failure || (level == Level::Note && loads);
  EXPECT_EQ(measurement.objects[0].programs[0].unjudged.empty(), is_judged) << limit;
  return level;
}

TEST(TimeBudget, IsBrokenOnlyBeyondTheNoise) {
  const RunFigure slower{.value = 120, .interval = {110, 130}, .base = 100, .growth = 20, .least_growth = 12};
  EXPECT_EQ(level_for_time("+10%", {slower}), Level::Failure);
  EXPECT_EQ(level_for_time("+15%", {slower}), Level::Warning);
  EXPECT_EQ(level_for_time("+20", {slower}), Level::Note);
  EXPECT_EQ(level_for_time("109", {slower}), Level::Failure);
  EXPECT_EQ(level_for_time("115", {slower}), Level::Warning);
  EXPECT_EQ(level_for_time("+0%", {RunFigure{.value = 100.5, .base = 100, .growth = 0.5}}), Level::Note);
}

TEST(TimeBudget, NeedsAKernelAtFullSpeedThatLoadsTheProgram) {
  const RunFigure quick{.value = 5, .interval = {4, 6}};
  EXPECT_EQ(level_for_time("10", {std::nullopt}), Level::Undecided);
  EXPECT_EQ(level_for_time("10", {std::nullopt, quick}), Level::Note);
  EXPECT_EQ(level_for_time("+10", {quick}), Level::Undecided);
  EXPECT_LT(level_for_time("10", {RunFigure{}}, false), Level::Undecided);
}

}  // namespace
}  // namespace bpftrim
