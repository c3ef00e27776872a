// Steps outlive a move of data or functions, and nothing else that looks like one.

#include <gmock/gmock.h>

#include "driver/optimize/optimize.h"
#include "driver/replay/replay.h"
#include "elf/toolchain.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The record that version 4 had for `moved.S`, with digests and operands that hold its offsets.
constexpr std::string_view kRecordWithOffsets = R"(
group reader
  object moved.o
  input a2c2c4f8ff3a02bd91899a182d726441
  result df7691e69dbe51982370eefd603093ce
  options isa=v1 min-kernel=5.10
  effort 1000 ms converged
  step shorter in one
    at 0
    - r0 = 0
    - r0 += 1
    + r0 = 1
    cut 2: same r0
  step shorter in two
    at 0
    - r0 = 0
    - r0 += 2
    + r0 = 2
    cut 2: same r0
  step rename in reader
    at 4
    - r1 = 9 ll @.rodata.str1.1
    - r0 = *(u8 *)(r1 + 0)
    + r4 = 9 ll @.rodata.str1.1
    + r0 = *(u8 *)(r4 + 0)
  step reuse-address in reader
    at 4
    - r4 = 9 ll @.rodata.str1.1
end
)";

class MovedData : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  static Input built(const std::string& flags = "") {
    return Input::of("moved.o", "moved.o", compiled("../../driver/fixtures/moved.S", kClang, "-g0 " + flags));
  }

  /// Without an hour, it only takes the steps of `earlier`.
  static OptimizeResult optimized(const Input& input, const RewriteFile& earlier = {}, int hours = 1,
                                  Rules rules = {}) {
    return optimize({input}, {.time = std::chrono::hours(hours), .settings = {.rules = rules}}, {earlier}, {},
                    [](const ProgressNote&) { return false; });
  }

  static Replayed applied(const std::string& flags, const RewriteFile& file) {
    return replay({built(flags)}, file, 1).at(0);
  }
};

TEST_F(MovedData, StepsAndTheirRecordStayTheSame) {
  const OptimizeResult first = optimized(built());
  EXPECT_THAT(first.rewrites.text(), HasSubstr("= 0 ll @$2\n"));
  for (const char* flags : {"-DPADDING=13", "-DFORMAT=reader.____fmt.7", "-DSWAPPED", "'-DTEXT=\"reworded\"'"}) {
    const Replayed moved = applied(flags, first.rewrites);
    EXPECT_THAT(moved.stale_groups, IsEmpty()) << flags;
    EXPECT_EQ(moved.slots, first.report.objects.at(0).slots_after) << flags;
    const OptimizeResult again = optimized(built(flags), first.rewrites, 0);
    EXPECT_EQ(again.objects.at(0), moved.bytes) << flags;
    EXPECT_EQ(again.rewrites.groups.at(0).input, first.rewrites.groups.at(0).input) << flags;
    EXPECT_EQ(again.rewrites.groups.at(0).result, first.rewrites.groups.at(0).result) << flags;
  }
}

TEST_F(MovedData, TheResultHasTheNewOffsets) {
  const Replayed moved = applied("-DREADS_FORMAT -DPADDING=13", optimized(built("-DREADS_FORMAT")).rewrites);
  EXPECT_THAT(moved.stale_groups, IsEmpty());
  const Object result = Object::parse(moved.bytes, "result");
  std::vector<std::int64_t> offsets;
  for (const Insn& insn : function_named(result, "reader").code) {
    if (insn.op == Op::LoadImm) offsets.push_back(insn.imm);
  }
  EXPECT_THAT(offsets, testing::UnorderedElementsAre(13, 14, 13));
}

TEST_F(MovedData, AnotherTargetIsNoMove) {
  const RewriteFile file = optimized(built()).rewrites;
  // The last has `misses` at the offset that `hits` had.
  for (const char* flags : {"-DCOUNTER=misses", "-DCOUNTER=hits+2", "-DAGAIN=.Lcopy", "-DCOUNTER=misses -DPADDING=4"})
    EXPECT_THAT(applied(flags, file).stale_groups, ElementsAre("reader")) << flags;
  EXPECT_THAT(applied("", optimized(built("-DAGAIN=.Lcopy")).rewrites).stale_groups, ElementsAre("reader"));
}

TEST_F(MovedData, AnAtomicAddKeepsToItsAlignment) {
  const RewriteFile file = optimized(built(), {}, 1, {.atomic_add = true}).rewrites;
  ASSERT_THAT(file.text(), HasSubstr("+ lock add"));
  EXPECT_THAT(applied("-DPADDING=12", file).stale_groups, IsEmpty());
  EXPECT_THAT(applied("-DPADDING=13", file).stale_groups, ElementsAre("reader"));
}

TEST_F(MovedData, OlderRecordsFitTheirOwnBuildAndMigrate) {
  for (const int version : {2, 3, 4}) {
    const RewriteFile older =
        RewriteFile::parse("bpftrim-rewrites " + std::to_string(version) + std::string(kRecordWithOffsets), "older");
    const Replayed own = applied("", older);
    EXPECT_EQ(own.steps, 4);
    EXPECT_THAT(applied("-DPADDING=13", older).stale_groups, ElementsAre("reader"));

    const OptimizeResult migrated = optimized(built(), older, 0);
    EXPECT_EQ(migrated.objects.at(0), own.bytes);
    EXPECT_EQ(migrated.rewrites.groups.size(), 1);
    EXPECT_EQ(applied("-DPADDING=13", migrated.rewrites).steps, 4);
  }
}

TEST_F(MovedData, AnObjectThatWasOptimizedInPlaceKeepsItsSteps) {
  const OptimizeResult first = optimized(built());
  const Input result = Input::of("moved.o", "moved.o", Object::parse(first.objects.at(0), "result"));
  EXPECT_EQ(result_digest(result, result.groups.at(0)), first.rewrites.groups.at(0).result);
}

TEST_F(MovedData, TypeNumbersAndTheOrderOfMapsDoNotCount) {
  const auto digest_of = [](const std::string& flags) {
    const Input input = Input::of("p.o", "p.o", compiled("../../driver/fixtures/renumbered.c", kClang, flags));
    const Group& group = *std::ranges::find(input.groups, "numbered", &Group::name);
    return std::tuple(input_digest(input, group, {}), result_digest(input, group));
  };
  EXPECT_EQ(digest_of(""), digest_of("-DEARLIER"));
  EXPECT_NE(digest_of(""), digest_of("-Dwanted=another"));
}

}  // namespace
}  // namespace bpftrim
