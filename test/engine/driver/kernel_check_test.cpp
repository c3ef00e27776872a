#include "driver/kernel_check.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "driver/fake_kernel.h"
#include "driver/report.h"
#include "kernel/optional_kernel.h"
#include "passes/history/transplant.h"
#include "passes/rewrite_cache.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<int> all_sites() { return {11, 12, 13, 14, 15, 21, 31, 41, 42}; }

/// Refuses `program` once its site is folded.
FakeKernel::Rule needs(const std::string& program, int site) {
  return [=](const Question& asked) { return asked.program.name != program || asked.has(site) ? loaded() : refused(); };
}

/// Lands one step for each site of sites.c, without a search.
class Checking : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    input = Input::of("sites.o", "sites.o",
                      compiled("../../driver/fixtures/sites.c", kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH));
    for (const Group& group : input->groups)
      groups.push_back(&works.emplace_back(*input, group, Settings{}, CostProfile{}, 1));
  }

  void start(const std::vector<FakeKernel::Rule>& rules, const std::vector<NamedSetup>& setups = {}) {
    kernels = fake_kernels(rules);
    check.emplace(*input, groups, kernels, [this] { return is_late; }, setups);
  }

  /// A kernel that takes everything, and an optional one that follows `rule`.
  void start_with_guest(const FakeKernel::Rule& rule) {
    kernels = fake_kernels({[](const Question&) { return loaded(); }});
    kernels.push_back(std::make_unique<OptionalKernel>(
        "guest", [rule](const Patience&) { return std::make_unique<FakeKernel>(rule); }, Clock::time_point::max(),
        [this](const std::string& cause) { losses.push_back(cause); }));
    check.emplace(*input, groups, kernels, [] { return false; });
  }

  /// Those that are neither banned nor frozen.
  void fold(const std::vector<int>& sites = all_sites()) {
    Solver solver(cache.verdicts, kReplayEffort);
    for (GroupWork& work : works) {
      for (auto& [index, history] : work.functions) {
        for (const int site : sites) {
          const Code& code = history.view().code();
          const Position at = std::ranges::find(code, site, &Insn::imm) - code.begin();
          if (at == code.size()) continue;
          Insn sum = code[at - 1];
          sum.imm += site;
          StepAcceptor(history, solver).substitute("fold", {{at - 1, at + 1, {sum}}});
        }
      }
    }
  }

  int fold_and_settle() {
    fold();
    return check->settle();
  }

  [[nodiscard]] std::vector<int> unfolded() const {
    ProvedBodies bodies;
    for (const GroupWork& work : works) work.add_bodies(bodies);
    const Object result = Object::parse(with_proved_code(input->object, bodies), "result");
    std::vector<int> sites = all_sites();
    std::erase_if(sites, [&](int site) {
      return std::ranges::none_of(result.functions(),
                                  [&](const Function& each) { return Question{result, each, {}}.has(site); });
    });
    return sites;
  }

  OptimizeReport::Program report(const std::string& program) {
    const auto programs = report_on(*input, groups, &*check, {}).programs;
    return *std::ranges::find(programs, program, &OptimizeReport::Program::name);
  }

  std::optional<Input> input;
  std::deque<GroupWork> works;
  std::vector<GroupWork*> groups;
  Kernels kernels;
  RewriteCache cache;
  bool is_late = false;
  std::vector<std::string> losses;
  std::optional<KernelCheck> check;
};

TEST_F(Checking, AStepThatBringsAProgramBelowOneLimitMayCostAnotherVerifierMore) {
  const LoadResult too_large{.reason = "BPF program is too large. Processed 1000001 insn", .log = "too large\n"};
  start({[&](const Question& asked) { return asked.has(12) ? too_large : loaded(); },
         [](const Question& asked) { return loaded(asked.program.name == "alone" && !asked.has(12) ? 200 : 100); }});
  fold({12});
  EXPECT_EQ(check->settle(), 0);
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_THAT(unfolded(), IsEmpty());
}

TEST_F(Checking, TheWriterTakesAProofOnlyForItsOwnFunction) {
  fold();
  ProvedBodies bodies;
  for (const GroupWork& work : works) work.add_bodies(bodies);
  ASSERT_GT(bodies.size(), 1U);
  EXPECT_NE(with_proved_code(input->object, bodies), input->object.bytes());
  const auto& [index, proved] = *bodies.begin();
  EXPECT_THROW(with_proved_code(input->object, {{bodies.rbegin()->first, proved}}), Refused);
  EXPECT_THROW(with_proved_code(input->object, {{index, Proved(proved.code())}}), Refused);
  EXPECT_THROW(with_proved_code(Object::parse(input->object.bytes(), "copy"), bodies), Refused);
}

TEST_F(Checking, KeepsWhatEveryKernelTakes) {
  start({[](const Question&) { return loaded(); }});
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_THAT(unfolded(), IsEmpty());
  EXPECT_EQ(report("left").status, Status::Optimized);
  EXPECT_EQ(report("left").steps, 3);
}

TEST_F(Checking, AnOptionalKernelThatFailsCostsNoStepAndIsNotReported) {
  bool has_failed = false;
  start_with_guest([&](const Question&) { return has_failed ? throw EnvironmentError("it stopped") : loaded(); });
  has_failed = true;
  EXPECT_EQ(names_of(kernels).size(), 2U);
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_THAT(unfolded(), IsEmpty());
  EXPECT_THAT(losses, ElementsAre("it stopped"));
  EXPECT_EQ(names_of(kernels).size(), 1U);
  EXPECT_EQ(report("left").after.size(), 1U);
}

TEST_F(Checking, ARefusalStandsWhenAnOptionalKernelFailsAfterIt) {
  std::size_t refusals = 0;
  start_with_guest([&](const Question& asked) {
    if (asked.program.name != "alone" || asked.has(13)) return loaded();
    // It refuses the result under each setup, and fails in the bisection.
    if (refusals++ == check->setups().size()) throw EnvironmentError("it stopped");
    return refused();
  });
  fold_and_settle();
  fold_and_settle();
  EXPECT_THAT(losses, ElementsAre("it stopped"));
  EXPECT_THAT(unfolded(), ElementsAre(11, 12, 13, 14, 15));
}

TEST_F(Checking, BansTheCulpritAndKeepsTheRest) {
  start({needs("alone", 13)});
  EXPECT_EQ(fold_and_settle(), 1);
  EXPECT_THAT(unfolded(), ElementsAre(13, 14, 15));
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_THAT(unfolded(), ElementsAre(13));
  EXPECT_EQ(report("alone").banned_slots, 2);
  EXPECT_EQ(report("left").banned_slots, 0);
}

TEST_F(Checking, MakesTheFunctionsOfAProgramNearTheLimitUrgent) {
  start({[](const Question& asked) { return loaded(asked.program.name == "left" ? 900'000 : 1000); }});
  std::map<std::string, double> urgencies;
  for (const GroupWork& work : works) {
    for (const auto& [index, history] : work.functions) urgencies[input->function(index).name] = history.urgency;
  }
  EXPECT_THAT(urgencies, ElementsAre(testing::Pair("alone", 0.001), testing::Pair("left", 0.9),
                                     testing::Pair("right", 0.001), testing::Pair("shared", 0.9)));
}

TEST_F(Checking, RemembersTheStepsAfterTheCulprit) {
  start({needs("alone", 11)});
  ASSERT_EQ(fold_and_settle(), 1);
  EXPECT_GT(unfolded().size(), 1U);
  Solver solver(cache.verdicts, kReplayEffort);
  for (GroupWork& work : works) {
    for (auto& [index, history] : work.functions) transplant(history, history.hints, solver, {});
  }
  EXPECT_EQ(check->settle(), 0);
  EXPECT_THAT(unfolded(), ElementsAre(11));
}

TEST_F(Checking, FindsTheCulpritsOfSeveralKernelsAndInSharedFunctions) {
  start({needs("alone", 15), needs("alone", 12), needs("right", 41)});
  int banned = 0;
  for (int round = 0; round < 3; ++round) banned += fold_and_settle();
  EXPECT_EQ(banned, 3);
  EXPECT_THAT(unfolded(), ElementsAre(12, 15, 41));
}

TEST_F(Checking, AllowsTheVerifierTwoPercentMoreInAll) {
  start({[](const Question& asked) {
    return asked.program.name != "alone" ? loaded() : loaded(100 + (asked.has(12) ? 0 : 2) + (asked.has(14) ? 0 : 1));
  }});
  fold({12});
  EXPECT_EQ(check->settle(), 0);
  EXPECT_EQ(fold_and_settle(), 1);
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_THAT(unfolded(), ElementsAre(14));
  EXPECT_EQ(report("alone").after.at(0).verified_instructions, 102U);
}

TEST_F(Checking, DoesNotBlameARefusalOnAStepThatCostsTheVerifierMoreForAWhile) {
  start({[](const Question& asked) {
    if (asked.program.name != "alone") return loaded();
    return asked.has(15) ? loaded(!asked.has(11) && asked.has(14) ? 110 : 100) : refused();
  }});
  EXPECT_EQ(fold_and_settle(), 1);
  EXPECT_THAT(unfolded(), ElementsAre(15));
}

TEST_F(Checking, LoadingAsAnotherTypeIsARefusal) {
  start({[](const Question& asked) {
    return LoadResult{.loaded = true, .type = asked.has(15) ? "sched_cls" : "kprobe"};
  }});
  EXPECT_EQ(fold_and_settle(), 1);
  EXPECT_THAT(unfolded(), ElementsAre(15));
}

TEST_F(Checking, BisectsUnderTheSetupThatRefuses) {
  const auto rule = [](const Question& asked) {
    if (asked.setup.unknown_rodata) return needs("left", 42)(asked);
    return asked.setup.globals.empty() ? loaded() : needs("alone", 12)(asked);
  };
  start({rule}, {{"on", {.globals = {{"feature", std::int64_t{1}}}}}});
  EXPECT_EQ(fold_and_settle(), 2);
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_THAT(unfolded(), ElementsAre(12, 42));
  EXPECT_EQ(report("alone").setups.size(), 3U);
}

TEST_F(Checking, AProgramThatLoadsUnderOneSetupOnlyIsChecked) {
  start({[](const Question& asked) { return asked.setup.types.empty() ? refused() : loaded(); }},
        {{"typed", {.types = {{"*", "sched_act"}}}}});
  fold_and_settle();
  EXPECT_THAT(unfolded(), IsEmpty());
  EXPECT_EQ(report("alone").status, Status::Optimized);
  EXPECT_FALSE(report("alone").after.at(0).loaded);
  EXPECT_TRUE(check->loads_on(index_of(input->object, "alone"), 0));
}

TEST_F(Checking, AsksWithRodataUnknownOnlyWhereTheOriginalLoads) {
  int questions = 0;
  start({[&](const Question& asked) {
    questions += asked.setup.unknown_rodata ? 1 : 0;
    return asked.setup.unknown_rodata ? refused() : loaded();
  }});
  ASSERT_EQ(questions, 3);
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_EQ(questions, 3);
  EXPECT_THAT(unfolded(), IsEmpty());
}

TEST_F(Checking, ReportsARescueAndDoesNotGiveItUp) {
  start({[](const Question& asked) {
    return asked.program.name != "alone" || (!asked.has(11) && asked.has(15)) ? loaded() : refused();
  }});
  fold({11});
  EXPECT_EQ(check->settle(), 0);
  EXPECT_EQ(fold_and_settle(), 1);
  EXPECT_THAT(unfolded(), ElementsAre(15));
  EXPECT_EQ(report("alone").status, Status::Rescued);
  EXPECT_EQ(report("left").status, Status::Optimized);
}

TEST_F(Checking, AProgramThatNoVerifierTakesStaysAsCompiledWithWhatItShares) {
  start({[](const Question& asked) { return asked.program.name == "right" ? refused() : loaded(); }});
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_THAT(unfolded(), ElementsAre(31, 41, 42));
  EXPECT_EQ(report("right").status, Status::Unchecked);
  EXPECT_EQ(report("right").reason, refused().reason);
  EXPECT_EQ(report("left").steps, 1);
}

TEST_F(Checking, AProgramThatTheLoaderRefusesIsNotEvenSearched) {
  start({[](const Question& asked) {
    return asked.program.name == "left" ? LoadResult{.reason = "no such map type"} : loaded();
  }});
  fold();
  EXPECT_THAT(unfolded(), ElementsAre(21, 41, 42));
}

TEST_F(Checking, NothingChangesIfTheDeadlineComesFirst) {
  is_late = true;
  start({[](const Question&) -> LoadResult { throw std::logic_error("asked too late"); }});
  EXPECT_EQ(fold_and_settle(), 0);
  check->survey();
  EXPECT_EQ(unfolded(), all_sites());
  EXPECT_EQ(report("alone").status, Status::Unchecked);
  EXPECT_THAT(report("alone").reason, testing::HasSubstr("deadline"));
}

TEST_F(Checking, TheDeadlineTakesBackWhatIsNotCheckedYet) {
  start({[](const Question&) { return loaded(); }});
  fold({11, 41});
  check->settle();
  is_late = true;
  fold_and_settle();
  EXPECT_THAT(unfolded(), ElementsAre(12, 13, 14, 15, 21, 31, 42));
  check->survey();
  EXPECT_FALSE(check->unwalked());
}

TEST_F(Checking, ALoadThatTheDeadlineCutsShortIsNoRefusal) {
  bool has_started = false;
  start({[&](const Question&) { return has_started ? throw DeadlinePassed() : loaded(); }});
  has_started = true;
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_EQ(unfolded(), all_sites());
  EXPECT_EQ(report("alone").status, Status::Unchanged);
}

TEST_F(Checking, ADeadlineDuringBisectionSparesTheOtherGroups) {
  start({[this](const Question& asked) {
    const LoadResult verdict = needs("alone", 13)(asked);
    is_late |= asked.setup.unknown_rodata && !verdict.loaded;  // That setup comes last.
    return verdict;
  }});
  EXPECT_EQ(fold_and_settle(), 0);
  EXPECT_THAT(unfolded(), ElementsAre(11, 12, 13, 14, 15));
  EXPECT_EQ(report("alone").status, Status::Unchanged);
}

TEST_F(Checking, EndsWithAKernelThatRefusesAllButTheOriginal) {
  bool has_started = false;
  start({[&](const Question&) { return has_started ? refused() : loaded(); }});
  has_started = true;
  int rounds = 0;
  while (fold_and_settle() > 0) ASSERT_LE(++rounds, std::ssize(all_sites()));
  EXPECT_EQ(unfolded(), all_sites());
}

class FlakyChecking : public Checking, public testing::WithParamInterface<int> {};

TEST_P(FlakyChecking, EndsOnCodeThatTheKernelOnceTook) {
  std::mt19937 random(GetParam());
  std::set<std::pair<std::string, std::vector<int>>> taken;
  const auto sites_of = [](const Question& asked) {
    std::vector<int> sites = all_sites();
    std::erase_if(sites, [&](int site) { return !asked.has(site); });
    return std::pair(asked.program.name, sites);
  };
  int questions = 0;
  start({[&](const Question& asked) {
    if (++questions > 1000) throw std::logic_error("the check does not end");
    if (random() % 3 == 0) return refused();
    taken.insert(sites_of(asked));
    return loaded();
  }});
  while (fold_and_settle() > 0) continue;

  ProvedBodies bodies;
  for (const GroupWork& work : works) work.add_bodies(bodies);
  const Object result = Object::parse(with_proved_code(input->object, bodies), "result");
  for (const char* name : {"alone", "left", "right"}) {
    const bool was_taken = taken.contains(sites_of({result, function_named(result, name), {}}));
    EXPECT_TRUE(was_taken || report(name).steps == 0) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, FlakyChecking, testing::Range(0, 16));

}  // namespace
}  // namespace bpftrim
