#include "workload/runs.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "kernel/each_kernel.h"
#include "kernel/loader/trial_runner.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

constexpr std::uint32_t kRegularFile = S_IFREG >> 12;

TestInput starting_with(std::uint8_t first, std::uint8_t second = 0) {
  Bytes packet(64);
  packet[0] = first;
  packet[1] = second;
  return {packet};
}

Contestant in_chain(const std::string& program) {
  static const Object object = fixture("chain.c");
  return {object, index_of(object, program)};
}

Contestant tracer(const Kernel& kernel, const std::string& program) {
  static const Object for_amd64 = fixture("tracers.c");
  static const Object for_arm64 = fixture("tracers.c", "-DARM64");
  const Object& object = &kernel.machine() == &kArm64 ? for_arm64 : for_amd64;
  return {object, index_of(object, program)};
}

std::vector<std::uint32_t> results_of(Kernel& kernel, const Contestant& each, const Workload& workload) {
  std::vector<std::uint32_t> results;
  for (const TestOutput& output : kernel.run_trial(each.object, each.program, trial_for(each, workload)).outputs)
    results.push_back(output.result);
  return results;
}

/// Every register is live at the first branch. The second is taken only if all have kept their values.
Contestant without_free_register(int frame) {
  std::string source = fmt::format(".section xdp,\"ax\"\nfunction p\nr0 = 64\n*(u64*)(r10 - {}) = r0\n", frame);
  source += "r0 = *(u32*)(r1 + 12)\n";
  for (int reg = 1; reg < 10; ++reg) source += fmt::format("r{0} = {0}\n", reg);
  source += "if r0 == 77 goto sum\nr0 = 0\nif r0 == 77 goto sum\nr0 += 0\nsum:\n";
  for (int reg = 1; reg < 10; ++reg) source += fmt::format("r0 += r{}\n", reg);
  source += fmt::format("r1 = *(u64*)(r10 - {})\nr0 += r1\nif r0 == 109 goto out\nr0 = 1\nout:\nexit\nend p\n", frame);
  return {assembled(source), 0};
}

TEST(Entries, AreTheProgramsThatNoOtherLeadsTo) {
  REQUIRE_TOOL(kClang);
  const Object object = in_chain("entry").object;
  const auto entries = [&](const std::vector<FilledSlot>& slots) {
    std::set<std::string> names;
    for (const std::size_t program : entry_programs(object, {.slots = slots}))
      names.insert(object.function(program).name);
    return names;
  };
  EXPECT_THAT(entries({}), ElementsAre("entry", "learns", "recalls"));
  EXPECT_THAT(entries({{"jumps", 2, "recalls"}}), ElementsAre("entry", "learns"));
  EXPECT_THAT(entries({{"jumps", 1, "recalls"}}), ElementsAre("entry", "learns", "tagged"));
  EXPECT_THAT(entries({{"jumps", 0, "entry"}}), ElementsAre("entry", "learns", "recalls"));
}

TEST_P(EachKernel, RunsAChainOnMapsThatAWarmUpHasFilled) {
  Workload workload{.packets = {starting_with(0), starting_with(1), starting_with(2)}};
  EXPECT_THAT(results_of(kernel(), in_chain("entry"), workload), ElementsAre(0, 1, 0));
  workload.slots = {{"jumps", 2, "recalls"}};
  EXPECT_THAT(results_of(kernel(), in_chain("entry"), workload), ElementsAre(0, 1, 2));
  workload.warm_ups = {{"learns", {starting_with(0)}}};
  EXPECT_THAT(results_of(kernel(), in_chain("entry"), workload), ElementsAre(0, 1, 3));
}

TEST_P(EachKernel, CountsThroughTailCallsSubprogramsAndLoops) {
  Contestant entry = in_chain("entry");
  const Object& object = entry.object;
  const Workload workload{.packets = {starting_with(0), starting_with(3), starting_with(1, 2), starting_with(1, 5)},
                          .slots = {{"jumps", 2, "recalls"}},
                          .warm_ups = {{"learns", {starting_with(0)}}}};
  const RunProfile profile = count_runs(kernel(), entry, workload).profile.value();
  EXPECT_THAT(profile.calls, ElementsAre(Pair("bpf_get_prandom_u32", 1.75), Pair("bpf_tail_call", 1)));
  const auto counts = [&](const char* function) { return profile.functions.at(index_of(object, function)); };
  EXPECT_EQ(counts("entry").front(), 1);
  EXPECT_EQ(counts("entry").back(), 0.5);
  EXPECT_EQ(counts("draw").front(), 0.5);
  EXPECT_EQ(counts("recalls").front(), 0);
  EXPECT_FALSE(profile.functions.contains(index_of(object, "learns")));
  // Later trials load only what runs.
  EXPECT_THAT(trial_for(entry, workload).slots.value(), ElementsAre(testing::Field(&ProgramSlot::key, 1)));
}

TEST_P(EachKernel, CountsTheSteadyState) {
  Contestant learner = in_chain("learns");
  const RunProfile profile = count_runs(kernel(), learner, {.packets = {starting_with(0)}}).profile.value();
  EXPECT_THAT(profile.calls, ElementsAre(Pair("bpf_map_lookup_elem", 1)));
  EXPECT_THAT(profile.functions.at(learner.program), testing::Contains(0.5)) << "the first run's path has a weight";
}

TEST_P(EachKernel, ReadsRingBuffersSoThatTheyDoNotFill) {
  Contestant writer = tracer(kernel(), "announces");
  EXPECT_THAT(count_runs(kernel(), writer, {}).profile.value().calls,
              ElementsAre(Pair("bpf_ringbuf_reserve", 1), Pair("bpf_ringbuf_submit", 1)));
}

TEST_P(EachKernel, EmptiesAQueueThatProgramsOnlyFill) {
  Contestant writer = tracer(kernel(), "enqueues");
  EXPECT_THAT(count_runs(kernel(), writer, {}).profile.value().calls,
              ElementsAre(Pair("bpf_get_prandom_u32", 1), Pair("bpf_map_push_elem", 1)));
}

TEST_P(EachKernel, RunsNoTargetOfAnotherType) {
  Contestant entry = in_chain("entry");
  EXPECT_THAT(count_runs(kernel(), entry, {.packets = {starting_with(0)}, .slots = {{"jumps", 2, "learns"}}}).obstacle,
              HasSubstr("cannot tail-call learns"));
}

TEST(Readings, LoseInterruptsButNoSlowPath) {
  std::vector<std::uint32_t> readings(1000, 100);
  readings[7] = readings[500] = 50'000;
  EXPECT_EQ(undisturbed_mean({readings}), 100);
  for (std::size_t run = 1; run < readings.size(); run += 4) readings[run] = 4100;
  EXPECT_NEAR(undisturbed_mean({readings}), 1100, 15);
}

TEST_P(EachKernel, CountsWithoutAFreeRegisterUnlessTheFrameIsFull) {
  const Workload workload{.packets = {starting_with(0)}};
  Contestant roomy = without_free_register(16);
  const RunCounts counts = count_runs(kernel(), roomy, workload).profile.value().functions.at(0);
  EXPECT_EQ(counts.at(counts.size() - 3), 1);
  EXPECT_EQ(counts.at(counts.size() - 2), 0);
  EXPECT_EQ(counts.back(), 1);
  if (GetParam() == "host") return;  // The newest kernels allow larger frames.
  Contestant full = without_free_register(512);
  EXPECT_THAT(count_runs(kernel(), full, workload).obstacle, HasSubstr("p does not load with counters"));
  EXPECT_THAT(results_of(kernel(), full, workload), ElementsAre(109));
}

TEST_P(EachKernel, RunsTracersOnRealObjects) {
  using Kind = TraceArgument::Kind;
  const auto result = [&](const std::string& program, const std::vector<TraceArgument>& arguments = {}) {
    return results_of(kernel(), tracer(kernel(), program), {.arguments = arguments}).at(0);
  };
  EXPECT_EQ(result("file_kind"), kRegularFile);
  EXPECT_EQ(result("family"), AF_INET);
  EXPECT_EQ(result("is_own_task"), 1U);
  EXPECT_EQ(result("second_kind", {{2, Kind::File}}), kRegularFile);
  EXPECT_EQ(result("result", {{TraceArgument::kReturnValue, Kind::Number, 9}}), 9U);
  EXPECT_EQ(result("descriptor", {{2, Kind::Number, 7}}), 7U);
  EXPECT_EQ(result("call_result", {{TraceArgument::kReturnValue, Kind::Number, 5}}), 5U);
  EXPECT_EQ(result("hands_on", {{3, Kind::Number, 1500}}), 1500U);
  EXPECT_THAT([&] { result("signals"); }, ThrowsMessage<CannotRun>(HasSubstr("bpf_send_signal, which may act")));
}

TEST_P(EachKernel, GivesTypedPointersWhereTheKernelCanMakeThem) {
  const auto expect = [&](const std::string& program, std::uint32_t expected, bool is_too_old) {
    const auto results = [&] { return results_of(kernel(), tracer(kernel(), program), {}); };
    if (is_too_old) {
      EXPECT_THAT(results, ThrowsMessage<CannotRun>(HasSubstr("does not load for a test run")));
    } else {
      EXPECT_THAT(results(), testing::Each(expected));
    }
  };
  expect("is_own_typed_task", 1, !is_since(5, 11));
  expect("typed_file_kind", kRegularFile, !is_since(6, 2));
}

TEST_P(EachKernel, CountsAndTimesATracer) {
  Contestant reader = tracer(kernel(), "file_kind");
  EXPECT_THAT(count_runs(kernel(), reader, {}).profile.value().calls,
              ElementsAre(Pair("bpf_perf_event_output", 1), Pair("bpf_probe_read_kernel", 2)));
  EXPECT_GE(kernel().time(reader.object, reader.program, trial_for(reader, {})).runs, 6U);
}

}  // namespace
}  // namespace bpftrim
