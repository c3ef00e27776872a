#include "workload/examples.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "bpf/assembly.h"
#include "driver/optimize/optimize.h"
#include "elf/toolchain.h"
#include "formats/cost_file.h"
#include "kernel/host.h"
#include "side_by_side/mutations.h"
#include "side_by_side/sabotage.h"
#include "workload/comparison.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMutations = 3000;
constexpr std::uint64_t kSeed = 1;
constexpr std::size_t kMostFaults = 16;

struct Case {
  std::string example;
  std::string level;
  bool allows_all = false;
};

std::string name_of(const testing::TestParamInfo<Case>& each) {
  return fmt::format("{}_{}_{}", each.param.example, each.param.level, each.param.allows_all ? "all_rules" : "default");
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const char* example : {"firewall", "router", "balancer"}) {
    for (const char* level : {"v3", "v1"}) cases.insert(cases.end(), {{example, level, false}, {example, level, true}});
  }
  return cases;
}

const Code& code_of(const Object& object) { return object.functions().front().code; }

class SideBySide : public NeedsHostKernel, public testing::WithParamInterface<Case> {
 protected:
  Object optimized(const Object& original) {
    OptimizeOptions options{.time = std::chrono::seconds(2), .costs = default_cost_profile(), .seed = kSeed};
    if (GetParam().allows_all) options.settings.rules = {.isa = 3, .atomic_add = true, .merge_shared = true};
    const std::vector<Input> objects{Input::of("example.o", "example.o", original)};
    OptimizeResult result =
        optimize(objects, options, {RewriteFile{}}, kernels, [](const ProgressNote&) { return false; });
    steps = result.rewrites.text();
    return Object::parse(std::move(result.objects.front()), "result.o");
  }

  /// One for each configuration.
  std::vector<TestRun> runs_of(const Object& object) {
    std::vector<TestRun> runs;
    for (const auto& entries : scenario.configurations)
      runs.push_back(kernels.front()->test_run(object, 0, entries, inputs));
    return runs;
  }

  /// Nothing if the verifier refuses the code.
  std::optional<std::vector<TestRun>> runs_with(const Object& object, const Code& code) {
    const Object changed = Object::parse(object.with_code({{0, code}}), "changed.o");
    if (!kernels.front()->load(changed, {0}).front().loaded) return std::nullopt;
    return runs_of(changed);
  }

  static std::optional<std::string> difference(const std::vector<TestRun>& first, const std::vector<TestRun>& second) {
    for (std::size_t i = 0; i < first.size(); ++i) {
      if (const auto how = run_difference(first[i], second[i])) return fmt::format("configuration {}: {}", i, *how);
    }
    return std::nullopt;
  }

  static bool returns(const std::vector<TestRun>& runs, std::uint32_t result) {
    return std::ranges::any_of(
        runs, [&](const TestRun& each) { return std::ranges::count(each.outputs, result, &TestOutput::result) > 0; });
  }

  /// A few blocks cannot be reached at all, such as those for a failed lookup in an array.
  void expect_changes_reached(const Object& original, const Object& result) {
    const std::vector<Position> places = changed_blocks(code_of(original), code_of(result));
    std::size_t hit = 0;
    std::string missed;
    for (const Position at : places) {
      const auto runs = runs_with(result, with_trap(code_of(result), at));
      if (runs && returns(*runs, kTrapResult)) {
        ++hit;
      } else {
        missed += fmt::format("slot {}: {}\n", code_of(result)[at].origin,
                              to_text(code_of(result)[at], result.functions().front().environment));
      }
    }
    RecordProperty("traps_hit", fmt::format("{} of {}", hit, places.size()));
    EXPECT_GT(hit, 0U);
    EXPECT_LE(places.size() - hit, std::max<std::size_t>(places.size() / 10, 1)) << "not reached:\n" << missed;
  }

  /// Some faults are harmless, such as wrong bits in a value that is only tested for zero.
  void expect_faults_noticed(const Object& original, const Object& result, const std::vector<TestRun>& expected) {
    std::vector<Position> places = changed_instructions(code_of(original), code_of(result));
    // A step that only deletes leaves no new instruction.
    std::ranges::copy(changed_blocks(code_of(original), code_of(result)), std::back_inserter(places));
    std::size_t planted = 0;
    std::size_t noticed = 0;
    for (std::size_t i = 0; i < places.size(); i += 1 + places.size() / kMostFaults) {
      const std::optional<Code> faulty = with_fault(code_of(result), places[i]);
      const auto runs = faulty ? runs_with(result, *faulty) : std::nullopt;
      planted += runs ? 1 : 0;
      noticed += runs && difference(expected, *runs) ? 1 : 0;
    }
    RecordProperty("faults_noticed", fmt::format("{} of {}", noticed, planted));
    EXPECT_GT(2 * noticed, planted);
  }

  Scenario scenario = scenario_for(GetParam().example);
  std::vector<TestInput> inputs = with_mutations(scenario.packets, kMutations, kSeed);
  Kernels kernels;
  std::string steps;
};

TEST_P(SideBySide, TheResultDoesWhatTheOriginalDoes) {
  REQUIRE_TOOL(kClang);
  kernels.push_back(open_kernel("host"));
  const Object original = compiled_example(GetParam().example, GetParam().level);
  const Object result = optimized(original);
  ASSERT_LT(slot_count(code_of(result)), slot_count(code_of(original)));

  const std::vector<TestRun> expected = runs_of(original);
  EXPECT_TRUE(returns(expected, XDP_PASS) && returns(expected, XDP_DROP));
  EXPECT_EQ(returns(expected, XDP_TX), GetParam().example == "balancer");
  EXPECT_EQ(returns(expected, XDP_REDIRECT), GetParam().example == "router");
  ASSERT_EQ(difference(expected, runs_of(result)), std::nullopt) << steps;

  expect_changes_reached(original, result);
  expect_faults_noticed(original, result, expected);
}

INSTANTIATE_TEST_SUITE_P(Examples, SideBySide, testing::ValuesIn(all_cases()), name_of);

}  // namespace
}  // namespace bpftrim
