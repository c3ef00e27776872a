#include "bpf/assembly.h"
#include "kernel/each_kernel.h"
#include "kernel/images/debian.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

// Only this suite also has a guest of the other machine.
INSTANTIATE_TEST_SUITE_P(Arm64, EachKernel, testing::Values(kArm64Guest), kernel_label);

TEST_P(EachKernel, IsTheKernelThatWasNamed) {
  EXPECT_EQ(kernel().name(), GetParam());
  if (GetParam() == "host") {
    EXPECT_EQ(kernel().release() + '\n', run("uname -r"));
  } else {
    EXPECT_PRED2(names_release, parse_kernel(GetParam()).parts.front(), kernel().release());
  }
  EXPECT_EQ(&kernel().machine(), &parse_kernel(GetParam()).wanted_machine());
}

TEST_P(EachKernel, TakesTheLastKeyOfALargeArrayAsItTakesTheFirst) {
  const auto verdicts = load_all(fixture("constant_keys.c"));
  EXPECT_EQ(verdicts.at("last").loaded, verdicts.at("first").loaded);
  EXPECT_THAT(verdicts.at("beyond"), fails_with("map_value_or_null"));
}

TEST_P(EachKernel, LoadsGoodProgramsBesideBadOnes) {
  const auto verdicts = load_all(fixture("verdicts.c"));
  EXPECT_THAT(verdicts.at("good"), loads_as("xdp"));
  EXPECT_THAT(verdicts.at("guarded_by_constant"), loads_as("xdp"));
  EXPECT_THAT(verdicts.at("reads_version"), loads_as("raw_tracepoint"));
  EXPECT_THAT(verdicts.at("reads_field"), loads_as("tracing"));
  EXPECT_THAT(verdicts.at("threshold"), loads_as("struct_ops"));

  EXPECT_THAT(verdicts.at("unchecked"), fails_with("invalid access to packet"));
  EXPECT_THAT(verdicts.at("unchecked").log, HasSubstr("= *(u8 *)(r1 +0)"));
  EXPECT_THAT(verdicts.at("uses_exotic_map"), fails_with("does not create the map exotic (type 999"));
  EXPECT_THAT(verdicts.at("calls_undefined"), fails_with("calls left_undefined, which the object does not define"));
  EXPECT_THAT(verdicts.at("calls_missing_kfunc"), fails_with("kfunc_of_no_kernel"));
  EXPECT_THAT(verdicts.at("reads_missing_field"), fails_with("field that this kernel lacks"));
  EXPECT_THAT(verdicts.at("lacks_tracepoint"), fails_with("no tracepoint event_of_no_kernel"));
  EXPECT_THAT(verdicts.at("lacks_function"), fails_with("no function function_of_no_kernel"));
  EXPECT_THAT(verdicts.at("names_no_target"), fails_with("names no target"));
  EXPECT_THAT(verdicts.at("stray"), fails_with("no struct_ops variable"));
}

TEST_P(EachKernel, ProgramArrayDoesNotTieOneVerdictToAnother) {
  const Object object = fixture("verdicts.c");
  EXPECT_THAT(kernel().load(object, {index_of(object, "xdp_caller"), index_of(object, "unchecked"),
                                     index_of(object, "tc_caller")}),
              testing::ElementsAre(loads_as("xdp"), fails_with("packet"), loads_as("sched_cls")));
}

TEST_P(EachKernel, GivesTheSameFiguresAloneAsInCompany) {
  const Object object = fixture("dialects.c");
  const LoadResult alone = kernel().load(object, {index_of(object, "takes_locks")}).at(0);
  const LoadResult in_company = load_all(object).at("takes_locks");
  EXPECT_EQ(alone.verified_instructions, in_company.verified_instructions);
  EXPECT_EQ(alone.jit_bytes, in_company.jit_bytes);
  EXPECT_THAT(kernel().load(object, {}), testing::IsEmpty());
}

TEST_P(EachKernel, LoadsWhatLibbpfRefuses) {
  const auto verdicts = load_all(fixture("dialects.c"));
  for (const char* name : {"static_program", "foreign_fields", "sizes_left_open", "huge_maps", "told_by_context"}) {
    EXPECT_THAT(verdicts.at(name), loads_as("xdp")) << name;
  }
  for (const char* name : {"patched_constant", "takes_locks", "calls_within_section"}) {
    EXPECT_THAT(verdicts.at(name), loads_as("sched_cls")) << name;
  }
}

TEST_P(EachKernel, LoadsLegacyObjects) {
  const auto verdicts = load_all(fixture("legacy.c", "-g0"));
  EXPECT_THAT(verdicts.at("entry"), loads_as("sched_cls"));
  EXPECT_THAT(verdicts.at("only_xdp"), loads_as("xdp"));
  EXPECT_THAT(verdicts.at("reads_inner"), loads_as("sched_cls"));
  EXPECT_EQ(verdicts.at("reads_inner").inner_map, "");
  EXPECT_THAT(verdicts.at("needs_wide_inner"), loads_as("socket_filter"));
  EXPECT_EQ(verdicts.at("needs_wide_inner").inner_map, "wide");
}

TEST_P(EachKernel, LoadsProgramsWithoutFunctionSymbols) {
  const auto verdicts = load_all(assembled(R"(
    .section xdp,"ax"
    .globl untyped
    untyped: r0 = 2
    exit
    .section socket,"ax"
    r0 = 0
    r0 += 1
    exit)"));
  EXPECT_THAT(verdicts.at("untyped"), loads_as("xdp"));
  EXPECT_THAT(verdicts.at("socket"), loads_as("socket_filter"));
  EXPECT_GT(verdicts.at("socket").verified_instructions, verdicts.at("untyped").verified_instructions);
}

TEST_P(EachKernel, LoadsAProgramInText) {
  EXPECT_THAT(load_all(assembled("function only\ncall helper\nexit\nend only\nhelper: r0 = 0\nexit")).at("only"),
              loads_as("sched_cls"));
}

TEST_P(EachKernel, GoesOnWithoutBtfThatTheKernelRejects) {
  const auto verdicts = load_all(fixture("dialects.c", "-DOVERSIZED_TYPE"));
  EXPECT_THAT(verdicts.at("foreign_fields"), loads_as("xdp"));
  EXPECT_THAT(verdicts.at("takes_locks"), fails_with("BTF"));
}

TEST_P(EachKernel, NewerFeaturesLoadOnNewerKernels) {
  const LoadResult callback = load_all(fixture("callback.c")).at("sums");
  EXPECT_EQ(callback.loaded, is_since(5, 13)) << callback.reason;
  const LoadResult global_lock = load_all(fixture("dialects.c")).at("takes_global_lock");
  EXPECT_EQ(global_lock.loaded, is_since(6, 2)) << global_lock.reason;
}

TEST_P(EachKernel, BrokenProgramDoesNotPassForAnotherType) {
  const Object object = assembled(".section custom,\"ax\"\nfunction f\nr0 = 0\nexit\nend f");
  // Beyond the end of struct __sk_buff, but fine in a tracepoint.
  const Object changed =
      Object::parse(object.with_code({{0, parse_code("r0 = *(u32 *)(r1 + 400); exit")}}), "changed.o");
  const LoadResult before = load_all(object).at("f");
  const LoadResult after = load_all(changed).at("f");
  EXPECT_TRUE(loads_alike(before, before));
  EXPECT_FALSE(loads_alike(before, after));
}

}  // namespace
}  // namespace bpftrim
