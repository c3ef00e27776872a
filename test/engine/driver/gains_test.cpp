#include "driver/gains.h"

#include <gmock/gmock.h>

#include "driver/optimize/optimize.h"
#include "elf/toolchain.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::Pair;

/// Its dead instructions are on lines 4 and 8.
constexpr std::string_view kLinedProgram = R"(
  #define ON_LINE(number, code) asm volatile(code ::: "r0", "r1", "r2")
  static inline __attribute__((always_inline)) void wasteful(void) {
    ON_LINE(4, "r2 = 1; r2 = 2");
  }
  __attribute__((section("xdp"))) int program(void) {
    wasteful();
    ON_LINE(8, "r1 = 3");
    wasteful();
    return 2;
  })";

class Gains : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  static Input lined(const std::string& flags) {
    write_file(scratch_file("lines.c"), kLinedProgram);
    run(std::string(kClang) + " -target bpf -O2 " + flags + " -c '" + scratch_file("lines.c").string() + "' -o '" +
        scratch_file("lines.o").string() + "'");
    return read_inputs({scratch_file("lines.o")}).front();
  }

  static OptimizeReport::File optimized(const Input& input) {
    return optimize({input}, {.time = std::chrono::hours(1)}, {}, {},
                    [](const ProgressNote& note) { return note.phase == "timing"; })
        .report.objects.at(0);
  }

  using Row = std::tuple<std::uint32_t, std::string, int, int>;
  static std::vector<Row> rows_of(const std::vector<Gain>& gains) {
    std::vector<Row> rows;
    rows.reserve(gains.size());
    for (const Gain& gain : gains) rows.emplace_back(gain.source.line, gain.cause, gain.slots, gain.places);
    return rows;
  }
};

TEST_F(Gains, SumALineOverItsUses) {
  const OptimizeReport::File file = optimized(lined("-g"));
  EXPECT_THAT(rows_of(file.gains), ElementsAre(Row(4, "dead-code", 4, 2), Row(8, "dead-code", 1, 1)));
  EXPECT_EQ(file.gains.at(0).source.text, R"(ON_LINE(4, "r2 = 1; r2 = 2");)");
  EXPECT_EQ(rows_of(file.programs.at(0).gains), rows_of(file.gains));
}

TEST_F(Gains, CodeWithoutLinesHasOneEntry) {
  EXPECT_THAT(rows_of(optimized(lined("-g0")).gains), ElementsAre(Row(0, "", 5, 1)));
}

TEST_F(Gains, AnAttemptCountsForTheStepThatOpensIt) {
  const Input input = lined("-g");
  GroupWork work(input, input.groups.at(0), {}, {}, 1);
  FunctionHistory& history = work.functions.at(0);
  VerdictCache cache;
  Solver solver(cache, kReplayEffort);
  // A copy of an instruction of line 8 is put in, and then goes again with that and with one of line 4.
  const Insn copy = history.view()[2];
  ASSERT_FALSE(history.take({"hoist", {{2, 2, {copy}}}}, solver));
  ASSERT_FALSE(history.take({"dead-code", {{1, 4, {}}}}, solver));
  ASSERT_FALSE(history.take({"dead-code", {{0, 1, {}}}}, solver));
  EXPECT_THAT(rows_of(gains_of(input.object, {{0, &history}})),
              ElementsAre(Row(4, "dead-code", 1, 1), Row(4, "hoist", 1, 1), Row(8, "hoist", 1, 1)));
}

TEST_F(Gains, AddUpToTheSlotsSaved) {
  const Object object =
      compiled("../../driver/fixtures/replayed.c", kClang, "-mcpu=v3 -idirafter /usr/include/" BPFTRIM_MULTIARCH);
  const OptimizeReport::File file = optimized(Input::of("p.o", "p.o", object));
  const auto sum = [](const std::vector<Gain>& gains) {
    int slots = 0;
    for (const Gain& gain : gains) slots += gain.slots;
    return slots;
  };
  EXPECT_GT(sum(file.gains), 0);
  EXPECT_EQ(sum(file.gains), file.slots_before - file.slots_after);
  for (const OptimizeReport::Program& program : file.programs)
    EXPECT_EQ(sum(program.gains), program.slots_before - program.slots_after) << program.name;
}

TEST(DearestLines, SumCausesAndObjects) {
  const SourceLine first{"a.h", 1};
  const std::vector<LineGain> lines = dearest_lines(
      {{{}, "", 50}, {{"a.h", 2}, "reuse", 6}, {first, "reuse", 2}, {first, "spill", 3}, {first, "reuse", 2}}, 1);
  ASSERT_EQ(lines.size(), 1);
  EXPECT_EQ(lines[0].slots, 7);
  EXPECT_THAT(lines[0].causes, ElementsAre(Pair("reuse", 4), Pair("spill", 3)));
}

}  // namespace
}  // namespace bpftrim
