#include <fmt/core.h>

#include "fuse/sources.h"
#include "model/loader_shapes.h"

namespace bpftrim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class TailCalls : public NeedsClang {
 protected:
  static FusedObject fused(const std::string& source, const Fusion& fusion = {}) {
    return fuse({from_c(source)}, fusion);
  }
};

const std::string kSwitch = R"(
  XDP(a); XDP(b); JUMPS(8, [1] = a, [4] = b);
  XDP(a) { return 1; }
  XDP(b) { return 3; }
  XDP(entry) { CALL(ctx->rx_queue_index); return 2; })";

TEST_F(TailCalls, BecomeJumpsAndNameTheirSlots) {
  const FusedObject result = fused(kSwitch);
  EXPECT_EQ(tail_calls_in(result.object, "entry"), 0);
  ASSERT_EQ(result.report.runs.size(), 1U);
  EXPECT_THAT(result.report.runs[0].members, ElementsAre("entry", "a", "b"));
  EXPECT_EQ(result.report.runs[0].depth, 1);
  EXPECT_THAT(result.report.fixed,
              ElementsAre(FieldsAre("jumps", 0, 0, ""), FieldsAre("jumps", 1, 1, "a"), FieldsAre("jumps", 2, 3, ""),
                          FieldsAre("jumps", 4, 4, "b"), FieldsAre("jumps", 5, 7, "")));
  EXPECT_EQ(function_named(result.object, "a").fingerprint, function_named(result.unfused, "a").fingerprint);
  EXPECT_EQ(fused(kSwitch).object.bytes(), result.object.bytes());
}

TEST_F(TailCalls, StayBeyondTheDeclaredSizeOfAReplaceableArray) {
  const FusedObject result = fused(R"(
    struct { __uint(type, BPF_MAP_TYPE_PROG_ARRAY); __uint(max_entries, 1); __type(key, int); __type(value, int); } plugins SEC(".maps");
    XDP(a); JUMPS(1, a);
    XDP(a) { bpf_tail_call(ctx, &plugins, 3); return 1; }
    XDP(entry) { CALL(0); return 2; })",
                                   {.assumes_depth = true});
  EXPECT_THAT(result.report.runs.at(0).members, ElementsAre("entry", "a"));
  EXPECT_EQ(tail_calls_in(result.object, "entry"), 1);
}

TEST_F(TailCalls, KeepTheSourceLinesOfTheirTargets) {
  const Object object = fused(kSwitch).object;
  const std::size_t entry = index_of(object, "entry");
  std::set<std::uint32_t> lines;
  for (const Insn& insn : object.functions()[entry].code) lines.insert(object.source_line(entry, insn.origin)->line);
  EXPECT_THAT(lines, ElementsAre(5, 6, 7));
}

TEST_F(TailCalls, AreCountedOnlyWhereTheLimitIsInReach) {
  EXPECT_FALSE(fused(stages_source(34)).report.runs.at(0).counts_calls);
  EXPECT_TRUE(fused(stages_source(35)).report.runs.at(0).counts_calls);
}

TEST_F(TailCalls, ThatTheCompilerMergedStillHaveConstantIndices) {
  const FusedObject result = fused(R"(
    XDP(a); XDP(b); XDP(c); JUMPS(4, a, b, c);
    XDP(a) { if (ctx->rx_queue_index) CALL(1); else CALL(2); return 0; }
    XDP(b) { return 1; }
    XDP(c) { return 2; })");
  EXPECT_EQ(tail_calls_in(result.unfused, "a"), 1);
  EXPECT_EQ(result.report.runs.at(0).depth, 1);
}

TEST_F(TailCalls, TakeSlotsFromTheUserAndFromCiliumsTags) {
  const std::string source = R"(
    JUMPS(4);
    __attribute__((btf_decl_tag(TAG))) XDP(a) { return 1; }
    XDP(entry) { CALL(2); return 2; })";
  const NamedObject untagged = from_c(source, R"(-DTAG='"other"')");
  EXPECT_THAT([&] { fuse({untagged}, {}); }, is_refused_with("no program of the array is known"));
  EXPECT_EQ(tail_calls_in(fuse({untagged}, {.slots = {{"jumps", 2, "a"}}}).object, "entry"), 0);
  EXPECT_EQ(tail_calls_in(fuse({from_c(source, R"(-DTAG='"tail:jumps/2"')")}, {}).object, "entry"), 0);
}

TEST_F(TailCalls, OnTheWayToAReplaceableSlotNeedTheAssumption) {
  Fusion fusion{.replaceable = {{"jumps", 3, 3}}};
  EXPECT_THAT([&] { fused(stages_source(6), fusion); }, is_refused_with("--assume-depth"));
  fusion.assumes_depth = true;
  const FusedObject result = fused(stages_source(6), fusion);
  ASSERT_EQ(result.report.runs.size(), 2U);
  EXPECT_THAT(result.report.runs[0].members, ElementsAre("p0", "p1", "p2"));
  EXPECT_THAT(result.report.runs[1].members, ElementsAre("p3", "p4", "p5"));
  EXPECT_THAT(result.report.kept, ElementsAre(FieldsAre("p2", "jumps:3", HasSubstr("replaceable"))));
  EXPECT_THAT(result.report.assumptions, Contains(HasSubstr("--assume-depth")));
}

TEST_F(TailCalls, BesideAReplaceableSlotAreFusedAndLeaveItsShape) {
  const FusedObject result = fused(R"(
    XDP(a); JUMPS(4, [1] = a);
    XDP(a) { return 1; }
    XDP(entry) {
      asm volatile("r1 = %0; r2 = %1 ll; r3 = 2; call 12" ::"r"(ctx), "i"(&jumps) : "r0", "r1", "r2", "r3", "r4", "r5");
      CALL(1);
      return 2;
    })",
                                   {.replaceable = {{"jumps", 2, 2}}});
  const Function& entry = function_named(result.object, "entry");
  EXPECT_THAT(loader_shapes(entry.code, entry.environment), ElementsAre(HasSubstr("tail call to jumps[2]")));
  EXPECT_THAT(result.report.fixed, ElementsAre(FieldsAre("jumps", 1, 1, "a")));
}

TEST_F(TailCalls, OfASubprogramAreFusedIntoIt) {
  const FusedObject result = fused(R"(
    XDP(a); JUMPS(4, a);
    XDP(a) { return 1; }
    static __noinline int helper(struct xdp_md* ctx) { CALL(0); return ctx->rx_queue_index; }
    XDP(entry) { return helper(ctx) + 1; })");
  EXPECT_EQ(tail_calls_in(result.object, "helper"), 0);
  EXPECT_THAT(result.report.kept, IsEmpty());
}

TEST_F(TailCalls, AreCutWhereTheStackHasNoRoomForTheCount) {
  const std::vector inputs{from_c(R"(
    XDP(a); XDP(b); JUMPS(4, a, b);
    XDP(a) { CROWD(); FULL_FRAME(); CALL(0); return 1; }
    XDP(b) { return 3; }
    XDP(entry) { CALL(ctx->rx_queue_index); return 2; })")};
  EXPECT_THAT([&] { fuse(inputs, {}); }, is_refused_with("needs a cut"));
  const Fusion fitted = fit_fusion(inputs, {}, [](const auto&, const auto&) { return std::nullopt; });
  EXPECT_THAT(fitted.cuts, ElementsAre(FieldsAre("entry", 2, HasSubstr("512 bytes of stack"))));
  EXPECT_THAT(fuse(inputs, fitted).report.runs.at(0).members, ElementsAre("entry", "b"));
}

TEST_F(TailCalls, AreCutIntoTheLongestRunsThatFit) {
  const std::vector inputs{from_c(stages_source(12))};
  const Fusion fitted = fit_fusion(inputs, {}, [](const FusedObject&, const FusionReport::Run& run) {
    return run.members.size() > 5 ? std::optional<std::string>("too long") : std::nullopt;
  });
  const FusionReport report = fuse(inputs, fitted).report;
  EXPECT_THAT(report.cuts, ElementsAre(FieldsAre("p0", "p5", "too long"), FieldsAre("p5", "p10", "too long")));
  ASSERT_EQ(report.runs.size(), 3U);
  EXPECT_THAT(report.runs[2].members, ElementsAre("p10", "p11"));
}

TEST_F(TailCalls, RefuseBadInput) {
  const auto with = [](const Fusion& fusion) { return [fusion] { fused(kSwitch, fusion); }; };
  EXPECT_THAT(with({.slots = {{"jumps", 2, "c"}}}), is_refused_with("no program is named c; there are: a, b, entry"));
  EXPECT_THAT(with({.slots = {{"jumps", 8, "a"}}}), is_refused_with("jumps has only 8 slots"));
  EXPECT_THAT(with({.slots = {{"trace", 0, "a"}}}), is_refused_with("trace is no program array"));
  EXPECT_THAT(with({.slots = {{"jumps", 2, "a"}, {"jumps", 2, "b"}}}), is_refused_with("both a and b"));
  EXPECT_THAT(with({.replaceable = {{"jumps"}}}), is_refused_with("replaceable slot"));
  EXPECT_THAT(with({.entries = {"a"}}), is_refused_with("no entry makes a tail call"));
  EXPECT_THAT([] { fused(kSwitch + R"( SKB("tc", c) { return 0; })", {.slots = {{"jumps", 2, "c"}}}); },
              is_refused_with("c (section tc), a program of another type"));
}

}  // namespace
}  // namespace bpftrim
