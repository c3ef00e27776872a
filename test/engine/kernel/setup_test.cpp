#include "kernel/setup.h"

#include "kernel/each_kernel.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

LoadSetup with(const std::string& name, const GlobalValue& value) { return {.globals = {{name, value}}}; }

TEST(Setup, SaysWhatAnObjectHas) {
  REQUIRE_TOOL(kClang);
  const LoadSetup setup{.globals = {{"zeroed", std::int64_t{1}}, {"missing", std::int64_t{1}}},
                        .types = {{"xdp/*", "tc"}, {"su?s", "xdp"}, {"usual", "xdp"}}};
  const SetupMatches matches = match_setup(fixture("settings.c"), setup);
  EXPECT_THAT(matches.globals, ElementsAre("zeroed"));
  EXPECT_THAT(matches.patterns, ElementsAre("su?s", "xdp/*"));
  EXPECT_TRUE(matches.has_rodata);
  EXPECT_FALSE(match_setup(fixture("callback.c"), setup).has_rodata);
  for (const char* flags : {"", "-g0"}) {
    EXPECT_THAT(global_names(fixture("settings.c", flags)),
                ElementsAre("address", "is_broken", "offset", "start", "wide", "zeroed"));
  }
}

TEST(Setup, RefusesValuesThatDoNotFit) {
  REQUIRE_TOOL(kClang);
  const Object object = fixture("settings.c");
  const auto problem = [&](const std::string& name, const GlobalValue& value) -> std::string {
    try {
      match_setup(object, with(name, value));
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_EQ(problem("offset", std::int64_t{-32768}), "");
  EXPECT_EQ(problem("offset", std::uint64_t{65535}), "");
  EXPECT_EQ(problem("wide", UINT64_MAX), "");
  EXPECT_EQ(problem("wide", INT64_MIN), "");
  EXPECT_EQ(problem("offset", std::uint64_t{65536}), "global offset: 65536 does not fit; it takes -32768 to 65535");
  EXPECT_THAT(problem("offset", std::int64_t{-32769}), HasSubstr("does not fit"));
  EXPECT_THAT(problem("is_broken", std::int64_t{2}), HasSubstr("0 to 1"));
  EXPECT_EQ(problem("address", Bytes(7)), "global address: the value has 7 bytes, and the variable 6");
  EXPECT_THAT(problem("start", Bytes(3)), HasSubstr("3 bytes"));
}

TEST(Setup, KnowsTypesByLibbpfsNames) {
  for (const char* name : {"xdp", "tc", "sched_cls", "socket_filter", "cgroup_sock_addr", "cgroup/sock_create",
                           "xdp.frags", "fentry/tcp_close"})
    EXPECT_TRUE(is_program_type(name)) << name;
  for (const char* name : {"", "xdpp", "sched-cls", "cgroup/connect5"}) EXPECT_FALSE(is_program_type(name)) << name;
}

TEST_P(EachKernel, GlobalsHaveTheValuesOfTheSetup) {
  const LoadSetup setup{.globals = {{"offset", std::int64_t{-3}},
                                    {"address", Bytes{20}},
                                    {"start", std::uint64_t{300}},
                                    {"zeroed", Bytes{0, 4, 0, 0}}}};
  const Object object = fixture("settings.c");
  const auto sum = [&](const std::vector<MapEntry>& entries, const LoadSetup& chosen) {
    return kernel().test_run(object, index_of(object, "sums"), entries, {{Bytes(64)}}, chosen).outputs.at(0).result;
  };
  EXPECT_EQ(sum({}, {}), 23U);
  EXPECT_EQ(sum({}, setup), 1341U);
  EXPECT_EQ(sum({{".data", Bytes(4), Bytes{7, 0, 0, 0}}}, setup), 1341U);
}

TEST_P(EachKernel, TheVerifierSeesConstantsUnlessTheyAreLeftUnknown) {
  const Object object = fixture("settings.c");
  const auto load = [&](const LoadSetup& setup) {
    return kernel().load(object, {index_of(object, "may_break")}, setup).at(0);
  };
  EXPECT_THAT(load({}), loads_as("xdp"));
  EXPECT_THAT(load(with("is_broken", std::int64_t{1})), fails_with("invalid bpf_context access"));
  EXPECT_THAT(load({.unknown_rodata = true}), fails_with("invalid bpf_context access"));
  EXPECT_THROW(load(with("is_broken", Bytes(2))), InputError);
}

TEST_P(EachKernel, TheFirstOverrideThatMatchesDecidesTheType) {
  const Object object = fixture("settings.c");
  const auto load = [&](const std::string& program, const std::vector<TypeOverride>& types) {
    return kernel().load(object, {index_of(object, program)}, {.types = types}).at(0);
  };
  EXPECT_FALSE(load("writes_mark", {}).loaded);
  EXPECT_THAT(load("writes_mark", {{"sums", "xdp"}, {"xdp/mis*", "sched_act"}, {"*", "tc"}}), loads_as("sched_act"));
  EXPECT_THAT(load("reads_ip6", {{"reads_ip6", "cgroup/connect6"}}), loads_as("cgroup_sock_addr"));
  EXPECT_FALSE(load("reads_ip6", {{"reads_ip6", "cgroup_sock_addr"}}).loaded);  // The section's hook stays.
  EXPECT_THAT([&] { load("sums", {{"*", "xpd"}}); }, ThrowsMessage<InputError>(HasSubstr("xpd is no program type")));
}

TEST_P(EachKernel, TellsWhichCodeTheVerifierWalked) {
  for (const char* flags : {"", "-g0"}) {
    const Object object = fixture("settings.c", flags);
    const auto skipped = [&](const std::string& function, const LoadSetup& setup) {
      int slots = function_named(object, function).slots;
      const LoadResult verdict = kernel().note_walks(object, {index_of(object, "chooses")}, setup).at(0);
      for (const SlotRange& range : verdict.walked) {
        if (range.function == index_of(object, function)) slots -= static_cast<int>(range.end - range.begin);
      }
      return slots;
    };
    EXPECT_EQ(skipped("rare", {}), function_named(object, "rare").slots);
    EXPECT_EQ(skipped("usual", {}), 0);
    EXPECT_GT(skipped("chooses", {}), 0);
    EXPECT_EQ(skipped("rare", with("offset", std::int64_t{1})), 0);
    EXPECT_EQ(skipped("chooses", with("offset", std::int64_t{1})), 0);  // Although the kernel deletes the guard.
    EXPECT_EQ(skipped("chooses", {.unknown_rodata = true}), 0);
  }
}

TEST(Setup, StubsMatchOnlyCallsThatNobodyDefines) {
  REQUIRE_TOOL(kClang);
  const Object object = fixture("verdicts.c");
  EXPECT_THAT(undefined_functions(object), ElementsAre("left_undefined"));
  EXPECT_THAT(match_setup(object, {.stubs = {"left_*", "kfunc_*", "thrice"}}).stubs, ElementsAre("left_*"));
}

TEST(Setup, HintsAtTheKeyThatRemovesACause) {
  for (const char* reason :
       {"the kernel has no function dummy to load it for", "the kernel has no tracepoint dummy to load it for",
        "its section names no target, so only its application knows what it is for"})
    EXPECT_THAT(with_setup_hint(reason), HasSubstr("program-types"));
  for (const char* reason : {"the kernel has no function nf_tables:nft_do_chain to load it for",
                             "the kernel has no struct sched_ext_ops to load it for", "R0 !read_ok"})
    EXPECT_EQ(with_setup_hint(reason), reason);
}

TEST_P(EachKernel, AStubReturnsAnyNumberAndNeverRuns) {
  const LoadSetup setup{.stubs = {"user_f*"}};
  for (const char* flags : {"", "-g0"}) {
    const Object object = fixture("appended.c", flags);
    const auto load = [&](const char* name) { return kernel().load(object, {index_of(object, name)}, setup).at(0); };
    EXPECT_THAT(load("filtered"), loads_as("xdp"));
    EXPECT_THAT(load("through_subprogram"), loads_as("cgroup_device"));
    EXPECT_THAT(load("unsafe_on_zero"), fails_with("invalid access to packet"));
    EXPECT_THAT(load("unsafe_on_error"), fails_with("invalid access to packet"));
    EXPECT_THAT(load("calls_other"), fails_with("calls user_other, which the object does not define"));
    EXPECT_THAT([&] { return kernel().test_run(object, index_of(object, "filtered"), {}, {{Bytes(64)}}, setup); },
                ThrowsMessage<InputError>(HasSubstr("only for loading")));
  }
}

TEST_P(EachKernel, TimesAProgramOnFreshPackets) {
  const Object object = fixture("settings.c");
  const auto time = [&](std::uint8_t mark) {
    return kernel().time(object, index_of(object, "slow_on_fresh_packets"), {.inputs = {{Bytes(64, mark)}}});
  };
  // The two paths differ by a factor of a thousand, which no load on the machine can hide.
  const Timing fresh = time(1);
  EXPECT_GT(fresh.nanoseconds, 1000);
  EXPECT_GT(fresh.nanoseconds, 2 * time(0).nanoseconds);
  EXPECT_GE(fresh.runs, 3U);
  EXPECT_THROW(kernel().time(object, index_of(object, "sums"), {}), InputError);
  EXPECT_THROW(kernel().time(object, index_of(object, "not_timed"), {.inputs = {{}}}), InputError);
}

}  // namespace
}  // namespace bpftrim
