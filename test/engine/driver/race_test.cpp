#include <gmock/gmock.h>

#include "driver/optimize/weighing.h"
#include "elf/toolchain.h"
#include "formats/cost_file.h"
#include "kernel/host.h"
#include "workload/fake_kernel.h"

namespace bpftrim {
namespace {

/// Two programs that share a subprogram. Each has an unused call and dead code.
Object wasteful_programs() {
  return assembled(R"(
      .text
      function shared
        r0 = 1; r0 = 2; exit
      end shared
      .section xdp,"ax"
      function first
        call shared
        call 5
        r6 = 77
        r0 = 2
        exit
      end first
      function second
        call shared
        call 5
        r6 = 6
        r0 = 2
        exit
      end second)");
}

bool calls_helper(const Function& function) { return std::ranges::count(function.code, make_helper_call(5)) > 0; }

class Racing : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  /// `first` takes the time that `sample` says, and `second` always the same.
  static Function first_after(const std::function<double(const Function&)>& sample) {
    auto kernel = std::make_unique<TimingKernel>();
    kernel->sample = [&](const Function& program) { return program.name == "first" ? sample(program) : 100; };
    Kernels kernels;
    kernels.push_back(std::move(kernel));
    OptimizeOptions options{.time = std::chrono::seconds(20), .costs = default_cost_profile()};
    options.settings.goal = Goal::Latency;
    const OptimizeResult result = optimize({Input::of("in.o", "in.o", wasteful_programs())}, options, {}, kernels,
                                           [](const ProgressNote&) { return false; });
    for (const BenchResult& time : result.report.objects.at(0).latency)
      EXPECT_LE(time.difference.value().nanoseconds, 0);
    const Object object = Object::parse(result.objects.at(0), "result");
    EXPECT_EQ(function_named(object, "second").slots, 3);
    return function_named(object, "first");
  }
};

TEST_F(Racing, AResultThatIsNoSlowerKeepsItsSteps) {
  EXPECT_EQ(first_after([](const Function&) { return 100; }).slots, 3);
}

TEST_F(Racing, ASlowerResultGoesBackToTheCompiledCode) {
  EXPECT_EQ(first_after([](const Function& program) { return program.slots == 5 ? 100 : 110; }).slots, 5);
}

TEST_F(Racing, RemovedCallsStayIfLaterStepsAreToBlame) {
  const auto has_dead_code = [](const Function& program) {
    return std::ranges::count(program.code, 77, &Insn::imm) > 0;
  };
  const Function first = first_after([&](const Function& program) { return has_dead_code(program) ? 100 : 110; });
  EXPECT_TRUE(has_dead_code(first));
  EXPECT_FALSE(calls_helper(first));
}

using Weighing = NeedsHostKernel;

TEST_F(Weighing, TakesACapture) {
  REQUIRE_TOOL(kClang);
  const Input input = Input::of("in.o", "in.o", wasteful_programs());
  Kernels kernels;
  kernels.push_back(open_kernel("host"));
  const auto runs_of_shared = [&](bool is_captured, const std::string& pattern) {
    const OptimizeOptions options{.workloads = {{.packets = {{plain_udp_packet()}}, .is_captured = is_captured}},
                                  .programs_to_run = pattern};
    GroupWork work(input, input.groups.at(0), {}, default_cost_profile(), 1);
    EXPECT_THAT(weigh_by_capture(runnings_of(input, {&work}, options, 0), kernels), testing::IsEmpty());
    const auto& weights = work.functions.at(index_of(input.object, "shared")).weights;
    return weights ? std::optional(weights->entries()) : std::nullopt;
  };
  EXPECT_EQ(runs_of_shared(true, ""), 2);
  EXPECT_EQ(runs_of_shared(true, "first"), 1);
  EXPECT_EQ(runs_of_shared(false, ""), std::nullopt);
}

}  // namespace
}  // namespace bpftrim
