#include <fmt/core.h>

#include "bpf/loader_shapes.h"
#include "bpf/typed_code.h"
#include "fuse/sources.h"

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

const Fusion kEmptySlots{.assumes_empty_slots = true};

const std::string kSwitch = R"(
  XDP(a); XDP(b); JUMPS(8, [1] = a, [4] = b);
  XDP(a) { return 1; }
  XDP(b) { return 3; }
  XDP(entry) { CALL(ctx->rx_queue_index); return 2; })";

TEST_F(TailCalls, BecomeJumpsAndNameTheirSlots) {
  const FusedObject result = fused(kSwitch, kEmptySlots);
  EXPECT_EQ(tail_calls_in(result.object, "entry"), 0);
  ASSERT_EQ(result.report.runs.size(), 1U);
  EXPECT_THAT(result.report.runs[0].members, ElementsAre("entry", "a", "b"));
  EXPECT_EQ(result.report.runs[0].depth, 1);
  EXPECT_THAT(result.report.fixed,
              ElementsAre(FieldsAre("jumps", 0, 0, ""), FieldsAre("jumps", 1, 1, "a"), FieldsAre("jumps", 2, 3, ""),
                          FieldsAre("jumps", 4, 4, "b"), FieldsAre("jumps", 5, 7, "")));
  EXPECT_EQ(function_named(result.object, "a").fingerprint, function_named(result.unfused, "a").fingerprint);
  EXPECT_EQ(fused(kSwitch, kEmptySlots).object.bytes(), result.object.bytes());
}

TEST_F(TailCalls, OfSlotsThatTheObjectDoesNotFillStay) {
  const FusionReport report = fused(kSwitch).report;
  EXPECT_THAT(report.fixed, ElementsAre(FieldsAre("jumps", 1, 1, "a"), FieldsAre("jumps", 4, 4, "b")));
  EXPECT_THAT(report.kept, ElementsAre(FieldsAre("entry", "jumps", HasSubstr("--assume-empty-slots"))));
  EXPECT_EQ(tail_calls_in(fused(kSwitch).object, "entry"), 1);
  // The second slot lies beyond the declared size.
  for (const int slot : {1, 5}) {
    const std::string source =
        fmt::format("XDP(a); JUMPS(2, a); XDP(a) {{ CALL({}); return 1; }} XDP(entry) {{ CALL(0); return 2; }}", slot);
    EXPECT_THAT([&] { fused(source); }, is_refused_with("a slot that the object does not fill"));
    EXPECT_EQ(tail_calls_in(fused(source, {.assumes_depth = true}).object, "entry"), 1);
    EXPECT_EQ(tail_calls_in(fused(source, kEmptySlots).object, "entry"), 0);
  }
}

TEST_F(TailCalls, OfAFullArrayStayOnlyIfItIsResizable) {
  const std::string source =
      "XDP(a); JUMPS(1, a); XDP(a) { return 1; } XDP(entry) { CALL(ctx->rx_queue_index); return 2; }";
  EXPECT_EQ(tail_calls_in(fused(source).object, "entry"), 0);
  EXPECT_EQ(tail_calls_in(fused(source, {.resizable_maps = {"jumps"}}).object, "entry"), 1);
}

TEST_F(TailCalls, StayWhereTwoProgramsClaimTheSlot) {
  const std::string source = R"(
    JUMPS(1);
    __attribute__((btf_decl_tag("tail:jumps/0"))) XDP(a) { return 1; }
    __attribute__((btf_decl_tag("tail:jumps/0"))) XDP(b) { return 3; }
    XDP(entry) { CALL(0); return 2; })";
  EXPECT_THAT([&] { fused(source); }, is_refused_with("replaceable slot"));
  EXPECT_THAT(fused(source, {.slots = {{"jumps", 0, "a"}}}).report.fixed, ElementsAre(FieldsAre("jumps", 0, 0, "a")));
}

TEST_F(TailCalls, OfAnEmptySlotInACycleStayWhereKernelsDisagree) {
  const std::string source = "XDP(a); JUMPS(2, a); XDP(a) { STEP(1); CALL(1); CALL(0); return 2; }";
  EXPECT_TRUE(fused(source, kEmptySlots).report.runs.at(0).counts_calls);
  const Fusion disputed{.assumes_empty_slots = true, .keeps_empty_calls = true};
  EXPECT_THAT([&] { fused(source, disputed); }, is_refused_with("kernels disagree"));
  EXPECT_EQ(tail_calls_in(fused(kSwitch, disputed).object, "entry"), 0) << "the limit is out of reach";
}

TEST_F(TailCalls, DoNotTakeAPlaceholderForTheirIndex) {
  const FusedObject result = fused(R"(
    XDP(a); JUMPS(1, a);
    XDP(a) { return 1; }
    XDP(entry) { __u64 slot; asm volatile("%0 = 0x544f4c53" : "=r"(slot)); CALL(slot); return 2; })",
                                   kEmptySlots);
  EXPECT_THAT(result.report.runs.at(0).members, ElementsAre("entry", "a"));
}

TEST_F(TailCalls, StayWhereAnExtensionDependsOnThem) {
  const std::string start = R"(
    XDP(a); JUMPS(1, a);
    XDP(a) { return 1; }
    __noinline int hook(struct xdp_md* ctx) { STEP(1); return trace; }
    static __noinline int inner(struct xdp_md* ctx) { CALL(0); return trace; }
    __noinline int outer(struct xdp_md* ctx) { return inner(ctx); })";
  for (const char* body : {"CALL(0); return hook(ctx);", "return outer(ctx);"}) {
    EXPECT_THAT([&] { fused(fmt::format("{} XDP(entry) {{ {} }}", start, body)); },
                is_refused_with("an extension of a global function"));
  }
  EXPECT_EQ(tail_calls_in(fused(start + "XDP(entry) { STEP(hook(ctx)); CALL(0); return 2; }").object, "entry"), 0);
}

/// An entry that runs `before` and then calls a target, both in one section. `ctx` is an array of words.
std::string entry_and_target(const std::string& section, const std::string& before, const std::string& target) {
  return fmt::format(R"(
    #define PROGRAM(name) SEC("{}") int name(volatile __u64* ctx)
    PROGRAM(a); JUMPS(1, a);
    struct holder {{ volatile __u64* ctx; }};
    struct event {{ __u64 first; }} __attribute__((preserve_access_index));
    static __noinline int third(volatile __u64* words) {{ return words[2]; }}
    static __noinline int held(struct holder* holder) {{ return holder->ctx[2]; }}
    __u64 other[4];
    PROGRAM(a) {{ {}; }}
    PROGRAM(entry) {{ {}; bpf_tail_call((void*)ctx, &jumps, 0); return 0; }})",
                     section, target, before);
}

TEST_F(TailCalls, StayIfTheirTargetReachesFurtherIntoAContextOfOpenSize) {
  for (const char* section : {"raw_tp", "tp/a/b", "syscall"}) {
    for (const char* target : {"return ctx[2]", "return third(ctx)", "struct holder h = {ctx}; return held(&h)",
                               "return bpf_ringbuf_output(&jumps, (void*)ctx, 24, 0)"}) {
      SCOPED_TRACE(fmt::format("{}: {}", section, target));
      for (const char* before : {"", "STEP(ctx[1])", "if (trace) STEP(ctx[2])"}) {
        EXPECT_THAT([&] { fused(entry_and_target(section, before, target)); },
                    is_refused_with("a reaches 24 bytes into the context"));
      }
      EXPECT_EQ(tail_calls_in(fused(entry_and_target(section, "STEP(third(ctx))", target)).object, "entry"), 0);
    }
  }
  EXPECT_THAT([&] { fused(entry_and_target("tp/a/b", "STEP(ctx[2])", "return ((struct event*)ctx)->first")); },
              is_refused_with("field event.first"));
  EXPECT_EQ(tail_calls_in(fused(entry_and_target("raw_tp", "", "return third(other)")).object, "entry"), 0);
  EXPECT_EQ(tail_calls_in(fused(entry_and_target("kprobe", "", "return ctx[2]")).object, "entry"), 0);
}

TEST_F(TailCalls, StayIfTheirTargetWouldGiveTheEntryAnotherFlag) {
  const std::string stack = "return bpf_get_stack((void*)ctx, other, 8, 0)";
  for (const auto& [section, target, cause] : std::vector<std::array<std::string, 3>>{
           {"perf_event", stack, "asks for the call stack"},
           {"kprobe", "return bpf_override_return((void*)ctx, 0)", "bpf_override_return"},
           {"tc", "return bpf_get_route_realm((void*)ctx)", "bpf_get_route_realm"},
           {"raw_tp.w", "return *(int*)ctx[0]", "may reach into a buffer"}}) {
    const std::string source = entry_and_target(section, "STEP(ctx[0])", target);
    EXPECT_THAT([&] { fused(source); }, is_refused_with(cause));
  }
  EXPECT_EQ(tail_calls_in(fused(entry_and_target("kprobe", "", stack)).object, "entry"), 0);
}

TEST_F(TailCalls, StayIfNothingElseLetsAnExtensionUseTheControlBlock) {
  const auto source = [](const char* section, const char* before) {
    return fmt::format(R"(
      SKB("{0}", a); JUMPS(1, a);
      SKB("{0}", a) {{ return 1; }}
      __noinline int hook(struct __sk_buff* ctx) {{ STEP(1); return trace; }}
      SKB("{0}", entry) {{ {1}; CALL(0); return 0; }})",
                       section, before);
  };
  EXPECT_THAT([&] { fused(source("socket", "STEP(hook(ctx))")); }, is_refused_with("an extension"));
  for (const std::string& each :
       {source("socket", "ctx->cb[0] = hook(ctx)"), source("socket", ""), source("tc", "STEP(hook(ctx))")})
    EXPECT_EQ(tail_calls_in(fused(each).object, "entry"), 0);
}

TEST_F(TailCalls, LeaveNoSpillForTheirTargetToStoreInto) {
  const std::string source = R"(
    XDP(a); JUMPS(1, a);
    XDP(a) { asm volatile("*(u32 *)(r10 - 4) = %0" ::"r"(0L)); return 1; }
    XDP(entry) { asm volatile("*(u64 *)(r10 - 8) = %0" ::"r"(ctx)); CALL(0); return 2; })";
  const auto stores_into_pointers = [&](const Fusion& fusion) {
    const Object object = fused(source, fusion).object;
    const Function& entry = function_named(object, "entry");
    return TypedCode(entry.code, std::make_shared<Environment>(entry.environment)).stores_into_pointers();
  };
  EXPECT_EQ(stores_into_pointers({}), 0);
  EXPECT_EQ(stores_into_pointers({.clears_spills = false}), 1);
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
  EXPECT_THAT(loader_shapes(entry.code, entry.environment),
              Contains(testing::ResultOf([&](const LoaderShape& shape) { return shape.describe(entry.environment); },
                                         HasSubstr("tail call to jumps[2]"))));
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
  EXPECT_THAT([&] { fuse(inputs, kEmptySlots); }, is_refused_with("needs a cut"));
  const Fusion fitted = fit_fusion(inputs, kEmptySlots, [](const auto&, const auto&) { return std::nullopt; }).fusion;
  EXPECT_THAT(fitted.cuts, ElementsAre(FieldsAre("entry", 2, HasSubstr("512 bytes of stack"))));
  EXPECT_THAT(fuse(inputs, fitted).report.runs.at(0).members, ElementsAre("entry", "b"));
}

TEST_F(TailCalls, AreCutIntoTheLongestRunsThatFit) {
  const std::vector inputs{from_c(stages_source(12))};
  const Fusion fitted = fit_fusion(inputs, {}, [](const FusedObject&, const FusionReport::Run& run) {
                          return run.members.size() > 5 ? std::optional<std::string>("too long") : std::nullopt;
                        }).fusion;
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
