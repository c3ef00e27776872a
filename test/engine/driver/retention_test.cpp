// What becomes of stored steps, from one run to the next.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "driver/fake_kernel.h"
#include "driver/optimize/optimize.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

class StoredSteps : public testing::Test {
 protected:
  static constexpr std::chrono::hours kEnough{1};

  void SetUp() override { REQUIRE_TOOL(kClang); }

  /// A program with two sums of constants to fold. Each `edition` is other code with the same steps.
  static std::string program(const std::string& name, int edition = 0) {
    return fmt::format(
        "function {0}\ncall 7\nr6 = 1000\nr6 += 11\nr6 *= r0\ncall 7\nr7 = 1000\nr7 += 12\nr7 *= r0\ncall 7\n"
        "r0 /= r6\nr0 /= r7\nr0 ^= {1}\nexit\nend {0}\n",
        name, 77 + edition);
  }

  static Input object_at(const std::filesystem::path& path, const std::string& programs) {
    return Input::of(path, path.filename(), assembled(".section xdp,\"ax\"\n" + programs));
  }

  /// Ends when the search has converged, and leaves the file as the next run would read it.
  OptimizeResult run(const Input& input, const OptimizeOptions& options = {.time = kEnough},
                     const Kernels& kernels = {}) {
    OptimizeResult result = optimize({input}, options, {file}, kernels, [](const ProgressNote&) { return false; });
    file = RewriteFile::parse(result.rewrites.text(), "steps");
    return result;
  }

  OptimizeResult run_without_time(const Input& input) { return run(input, {.time = {}}); }

  [[nodiscard]] int applied_to(const Input& input) const { return replay({input}, file, 1).at(0).steps; }

  [[nodiscard]] int spare_steps() const {
    int count = 0;
    for (const GroupRecord& group : file.groups) count += group.is_spare ? group.steps.size() : 0;
    return count;
  }

  void make_older() {
    for (GroupRecord& group : file.groups) {
      group.checker = 1;
      group.path.clear();
    }
  }

  RewriteFile file{"steps"};
};

TEST_F(StoredSteps, ObjectsOfOneNameKeepTheirGroups) {
  const std::vector<Input> inputs{object_at("a/p.o", program("one")), object_at("b/p.o", program("two")),
                                  object_at("c/p.o", program("one", 1))};
  for (const Input& input : inputs) run(input);
  const std::string text = file.text();
  for (const Input& input : inputs) {
    EXPECT_EQ(applied_to(input), 2) << input.path;
    run(input);
    EXPECT_EQ(file.text(), text);
  }
  run(object_at("a/p.o", program("one", 2)));
  EXPECT_EQ(file.groups.size(), 3U);
  EXPECT_EQ(applied_to(inputs[2]), 2);
}

TEST_F(StoredSteps, AFileWithoutPathsKeepsTheGroupsOfANamesake) {
  const Input first = object_at("a/p.o", program("one"));
  run(first);
  make_older();
  run(object_at("b/p.o", program("two")));
  EXPECT_EQ(applied_to(first), 2);
  run(object_at("a/p.o", program("one", 1)));
  EXPECT_EQ(file.groups.size(), 2U);
}

TEST_F(StoredSteps, StayThroughEditsUntilTheyAreTriedAgain) {
  run(object_at("p.o", program("one")));
  for (int edition = 1; edition < 4; ++edition) {
    run_without_time(object_at("p.o", program(edition < 3 ? "one" : "renamed", edition)));
    EXPECT_EQ(spare_steps(), 2);
    EXPECT_EQ(file.groups.size(), 2U);
  }
  run(object_at("p.o", program("renamed", 3)));
  EXPECT_THAT(file.groups, ElementsAre(Field(&GroupRecord::is_spare, false)));
}

TEST_F(StoredSteps, ComeBackAfterOtherOptionsOrAnExclusion) {
  const Input input = object_at("p.o", program("one"));
  const OptimizeResult whole = run(input);
  for (const OptimizeOptions& options : {OptimizeOptions{.time = kEnough, .exclude = {"one"}},
                                         {.time = {}, .settings = {.rules = {.isa = 0}, .oldest_kernel = {6, 1}}}}) {
    run(input, options);
    EXPECT_EQ(applied_to(input), 0);
    EXPECT_EQ(run_without_time(input).objects, whole.objects);
    EXPECT_EQ(file.text(), whole.rewrites.text());
  }
}

TEST_F(StoredSteps, OfAFileToReuseAreCarriedOver) {
  const RewriteFile cached = run(object_at("p.o", program("one"))).rewrites;
  file = optimize({object_at("p.o", program("one", 1))}, {.time = {}}, {RewriteFile{}, cached}, {},
                  [](const ProgressNote&) { return false; })
             .rewrites;
  EXPECT_EQ(spare_steps(), 2);
}

TEST_F(StoredSteps, OutliveADeadline) {
  const Input input = object_at("p.o", program("one"));
  const Kernels kernels = fake_kernels({[](const Question&) { return loaded(); }});
  const OptimizeOptions too_late{.time = kEnough, .deadline = Clock::now()};
  const OptimizeResult unchecked = run(input);
  EXPECT_EQ(run(input, too_late, kernels).objects.at(0), input.object.bytes());
  EXPECT_EQ(applied_to(input), 0);
  EXPECT_EQ(run(input, {.time = {}}, kernels).objects, unchecked.objects);

  // Now the file shows that this kernel has loaded the result.
  const std::string text = file.text();
  const OptimizeResult hurried = run(input, too_late, kernels);
  EXPECT_EQ(hurried.objects, unchecked.objects);
  EXPECT_EQ(hurried.report.objects.at(0).programs.at(0).status, Status::Optimized);
  EXPECT_EQ(file.text(), text);
}

TEST_F(StoredSteps, ASpareOneThatAKernelRefusedDoesNotComeBack) {
  const Input input = object_at("p.o", program("one"));
  run(input);
  const Kernels kernels = fake_kernels({[](const Question& asked) { return asked.has(12) ? loaded() : refused(); }});
  run(input, {.time = {}}, kernels);
  EXPECT_EQ(spare_steps(), 2);
  const Object result = Object::parse(run(input).objects.at(0), "result");
  EXPECT_TRUE((Question{result, function_named(result, "one"), {}}.has(12)));
  EXPECT_EQ(applied_to(input), 1);
  EXPECT_EQ(spare_steps(), 0);
}

TEST_F(StoredSteps, DoNotPileUp) {
  run(object_at("first/p.o", program("one")));
  for (int build = 0; build < 3; ++build)
    run_without_time(object_at(fmt::format("moved-{}/p.o", build), program("one")));
  EXPECT_EQ(file.groups.size(), 1U);
  for (int build = 0; build < 12; ++build)
    run_without_time(object_at(fmt::format("edited-{}/p.o", build), program("one", build + 1)));
  EXPECT_EQ(std::ranges::count(file.groups, false, &GroupRecord::is_spare), RewriteFile::kMostAbsentNamesakes + 1);
}

TEST_F(StoredSteps, OfRunsAtOnceAreAllKept) {
  const Input input = object_at("p.o", program("one") + program("two"));
  const Input other = object_at("q.o", program("three"));
  const auto changes_of = [&](const Input& each, Shard shard) {
    return optimize({each}, {.time = kEnough, .shard = shard}, {file}, {}, [](const ProgressNote&) { return false; })
        .changes;
  };
  for (const GroupChanges& changes : {changes_of(input, {1, 2}), changes_of(other, {}), changes_of(input, {2, 2})})
    changes.apply_to(file);
  EXPECT_EQ(applied_to(input), 4);
  EXPECT_EQ(applied_to(other), 2);
  EXPECT_EQ(file.groups.size(), 3U);
}

TEST_F(StoredSteps, AnEditChangesFewLinesOfTheFile) {
  const auto edition = [](const std::string& middle) {
    std::string text = "function one\nr6 = 0\n";
    for (int i = 0; i < 20; ++i) {
      text += fmt::format("call 7\nr7 = {}\nr7 += 12\nr7 *= r0\nif r0 > 9 goto skip{}\nr6 /= r7\nskip{}:\nr6 ^= r0\n",
                          i, i, i);
      if (i == 4) text += middle;
    }
    return text + "r0 = r6\nexit\nend one\n";
  };
  const auto lines_of = [](const std::string& text) {
    const std::vector<std::string_view> lines = split(text, '\n');
    return std::multiset<std::string>(lines.begin(), lines.end());
  };
  run(object_at("p.o", edition("")));
  const std::multiset<std::string> before = lines_of(file.text());
  const Input edited = object_at("p.o", edition("call 5\ncall 5\ncall 5\n"));
  EXPECT_EQ(applied_to(edited), 0);

  const OptimizeResult again = run(edited);
  EXPECT_GE(applied_to(edited), 20);
  EXPECT_EQ(replay({edited}, file, 1).at(0).bytes, again.objects.at(0));
  std::vector<std::string> added;
  std::ranges::set_difference(lines_of(file.text()), before, std::back_inserter(added));
  EXPECT_THAT(added, ElementsAre(HasSubstr("input"), HasSubstr("numbers"), HasSubstr("result")));
}

TEST_F(StoredSteps, AFunctionThatWasNotVisitedIsSearchedNextTime) {
  std::string programs;
  for (int i = 0; i < 400; ++i) programs += program(fmt::format("p{}", i), i);
  const Input input = object_at("p.o", programs);
  const Coverage coverage = run(input, {.time = std::chrono::milliseconds(20)}).report.effort.coverage;
  ASSERT_LT(coverage.visited, coverage.functions);
  const auto is_searched = [](const GroupRecord& group) { return group.effort.has_visited(); };
  EXPECT_LE(std::ranges::count_if(file.groups, is_searched), coverage.visited);
  EXPECT_LE(run_without_time(input).report.effort.coverage.visited, coverage.visited);
}

TEST_F(StoredSteps, AnOlderOneThatIsRefusedCostsApplyItsGroupAndOptimizeItself) {
  const Input input = object_at("p.o", program("one") + program("two"));
  const OptimizeResult whole = run(input);
  file.groups.at(0).steps.back().hunks.back().added = {"r6 = 7"};
  EXPECT_THROW(std::ignore = applied_to(input), UnprovedStep);
  make_older();

  const Replayed applied = replay({input}, file, 1).at(0);
  EXPECT_THAT(applied.refused_groups, ElementsAre(Field(&RefusedGroup::name, "one")));
  EXPECT_EQ(applied.steps, 2);
  EXPECT_EQ(function_named(Object::parse(applied.bytes, "result"), "one").code, input.function(0).code);

  EXPECT_THAT(run_without_time(input).report.warnings,
              ElementsAre(AllOf(HasSubstr("not proved"), HasSubstr("left out"))));
  EXPECT_EQ(applied_to(input), 3);
  const OptimizeResult again = run(input);
  EXPECT_EQ(again.objects, whole.objects);
  EXPECT_THAT(again.report.warnings, IsEmpty());
  EXPECT_EQ(spare_steps(), 0);
}

TEST_F(StoredSteps, AnOlderOneThatIsDamagedIsStillAnError) {
  const Input input = object_at("p.o", program("one"));
  run(input);
  make_older();
  file.groups.at(0).steps.back().hunks.back().removed.back() = "r9 = 7";
  EXPECT_THROW(std::ignore = applied_to(input), InputError);
  EXPECT_THROW(run(input), InputError);
}

TEST_F(StoredSteps, AnOlderOneThatMayNotLoadIsNotReused) {
  // The mask does nothing after the remainder, but it is a verifier's only bound on the index.
  const Input input = object_at("p.o",
                                "function one\nr1 = 0\n*(u64 *)(r10 - 8) = r1\ncall 7\nr0 %= 8\nr0 &= 7\nr1 = r10\n"
                                "r1 += -8\nr1 += r0\nr0 = *(u8 *)(r1 + 0)\nexit\nend one\n");
  run_without_time(input);
  make_older();
  file.groups.at(0).steps = {{.name = "redundant",
                              .function = "one",
                              .hunks = {{.at = 4, .removed = {"r0 &= 7"}}},
                              .cuts = {{3, {}}, {5, {.registers = {{0, 0, ~std::uint64_t{0}}}}}},
                              .is_positional = true}};
  const OptimizeResult result = run_without_time(input);
  EXPECT_THAT(result.report.warnings, ElementsAre(HasSubstr("may not load")));
  EXPECT_EQ(result.objects.at(0), input.object.bytes());
}

}  // namespace
}  // namespace bpftrim
