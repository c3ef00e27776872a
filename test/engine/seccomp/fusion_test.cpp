#include "passes/seccomp/path_cost.h"
#include "seccomp/filters.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Every number, with values that the policies test for in the first three arguments, and some calls of x32 and i386.
std::vector<SeccompCall> sweep() {
  std::vector<SeccompCall> calls;
  for (std::uint32_t number = 0; number < 460; ++number) {
    for (const std::uint32_t value : {0U, 1U, 2U, 6U, 10U, 11U, 0x8000U, 0x10000000U, 0xdead0000U + number}) {
      for (const std::uint32_t high : {0, 1}) calls.push_back({number, kNative, 0, 0, value, high, value, high, value});
    }
    calls.push_back({number, AUDIT_ARCH_I386, 0, 0, 0x20000, 0, 2, 0, 6});
    if (number % 8 == 1) calls.push_back({0x40000000 | number, kNative, 0, 0, 5, 0, 2, 0, 6});
  }
  return calls;
}

SeccompFusion fused_and_compared(const std::vector<Filter>& chain, const std::vector<SeccompCall>& calls = sweep()) {
  SeccompFusion fusion = fuse_seccomp(named(chain));
  expect_alike(chain, outputs_of(fusion), calls);
  EXPECT_GE(fusion.after.cached_calls, fusion.before.cached_calls);
  EXPECT_LE(fusion.after.mean_path, fusion.before.mean_path);
  EXPECT_LE(fusion.after.mean_path_without_cache, fusion.before.mean_path_without_cache);
  return fusion;
}

TEST(SeccompFusion, MakesOneTreeOfAServicesFilters) {
  const SeccompFusion fusion = fused_and_compared(service_filters());
  EXPECT_EQ(fusion.before.filters, 19);
  ASSERT_EQ(fusion.outputs.size(), 1);
  EXPECT_EQ(fusion.outputs[0].form, "tree");
  EXPECT_GT(fusion.after.cached_calls, 480);
  EXPECT_LT(fusion.after.longest_path, kFilterOverhead + 30);
}

TEST(SeccompFusion, Balances160Filters) {
  const SeccompFusion fusion = fused_and_compared(one_value_filters(160));
  EXPECT_EQ(fusion.after.filters, 1);
  EXPECT_EQ(fusion.after.cached_calls, 512 - 160);
  EXPECT_LT(fusion.after.longest_path, kFilterOverhead + 22);
}

TEST(SeccompFusion, OptimizesOneFilterAlone) {
  for (const bool as_binary_tree : {false, true}) {
    const SeccompFusion fusion = fused_and_compared({container_filter(as_binary_tree)});
    EXPECT_LT(fusion.after.instructions, fusion.before.instructions / 2);
    EXPECT_LT(fusion.after.longest_path, kFilterOverhead + 22);
  }
}

TEST(SeccompFusion, StacksAServiceOnAContainer) {
  std::vector<Filter> chain = service_filters();
  chain.insert(chain.begin(), container_filter());
  EXPECT_EQ(fused_and_compared(chain).after.filters, 1);
}

TEST(SeccompFusion, KeepsTheDefaultOfAFilterWithoutRules) {
  const std::vector<Filter> fused = outputs_of(fuse_seccomp(named({empty_filter(kErrno | 38, true)})));
  EXPECT_EQ(run_filters(fused, {0, kNative}), kErrno | 38);
  EXPECT_EQ(run_filters(fused, {0, AUDIT_ARCH_I386}), SECCOMP_RET_KILL_THREAD);
}

TEST(SeccompFusion, LeavesAFilterThatCannotBeBettered) {
  for (const Filter& filter : {on_call(1, kErrno), long_list(4, 4070, kErrno)}) {
    const SeccompFusion fusion = fuse_seccomp(named({filter}));
    EXPECT_EQ(fusion.outputs.at(0).code.instructions(), filter);
    EXPECT_EQ(fusion.outputs.at(0).form, "unchanged");
  }
}

TEST(SeccompFusion, CachesWhatTheChainAllowedOnlyByComputing) {
  const Filter computes{load_word(0), kTax, jump(BPF_JEQ, 5, 0, 1), ret(kErrno), stmt(BPF_LD | BPF_IMM, kAllow), kRetA};
  const SeccompFusion fusion = fuse_seccomp(named({computes}));
  EXPECT_EQ(fusion.before.cached_calls, 0);
  EXPECT_EQ(fusion.after.cached_calls, 511);
}

TEST(SeccompFusion, CutsIntoTheLongestRunsThatFit) {
  std::vector<Filter> chain;
  std::vector<SeccompCall> calls;
  for (std::uint32_t i = 0; i < 5; ++i) {
    chain.push_back(only_for(1000 + i, long_list(4, 1100, kErrno | (i + 1))));
    for (std::uint32_t value = 4990; value < 8400; value += 7) calls.push_back({1000 + i, kNative, 0, 0, value});
  }
  const SeccompFusion fusion = fused_and_compared(chain, calls);
  ASSERT_EQ(fusion.outputs.size(), 2);
  EXPECT_THAT(fusion.outputs[0].inputs, ElementsAre("f0", "f1", "f2"));
  EXPECT_THAT(fusion.outputs[0].cut, HasSubstr("with f3, the filter would pass 4,096 instructions"));
  EXPECT_EQ(fusion.outputs[1].cut, "");
}

TEST(SeccompFusion, RunsMembersInSequenceWhereATreeWouldExplode) {
  // Each squares its argument twenty times, which no tree can write out.
  std::vector<Filter> chain;
  for (std::uint32_t i = 0; i < 3; ++i) {
    Filter filter{load_word(4 + 2 * i)};
    for (int round = 0; round < 20; ++round) filter.insert(filter.end(), {kTax, alu(BPF_MUL | BPF_X), alu(BPF_ADD, 3)});
    filter.insert(filter.end(), {jump(BPF_JSET, 0x100, 0, 1), ret(kErrno | (i + 1)), ret(kAllow)});
    chain.push_back(only_for(1000, filter));
  }
  std::vector<SeccompCall> calls;
  for (std::uint32_t i = 0; i < 200; ++i) calls.push_back({1000, kNative, 0, 0, i, 0, i * 77, 0, i * 1001});
  const SeccompFusion fusion = fused_and_compared(chain, calls);
  ASSERT_EQ(fusion.outputs.size(), 1);
  EXPECT_EQ(fusion.outputs[0].form, "sequence");
  EXPECT_EQ(fusion.after.cached_calls, 512);
}

TEST(SeccompFusion, RefusesListenersInAChainOnly) {
  const Filter notifies = on_call(41, SECCOMP_RET_USER_NOTIF);
  const Filter computed{load_word(4), alu(BPF_AND, 0xffff), alu(BPF_OR, SECCOMP_RET_USER_NOTIF), kRetA};
  for (const Filter& filter : {notifies, computed})
    expect_refusal([&] { fuse_seccomp(named({on_call(1, kErrno), filter})); }, "f1: returns SECCOMP_RET_USER_NOTIF");
  EXPECT_EQ(run_filters(outputs_of(fuse_seccomp(named({notifies}))), {41}), SECCOMP_RET_USER_NOTIF);
  const Filter unreached{ret(kAllow), ret(SECCOMP_RET_USER_NOTIF)};
  EXPECT_EQ(fuse_seccomp(named({unreached, unreached})).after.instructions, 1);
}

TEST(SeccompFusion, PutsHotCallsFirst) {
  const std::vector<Filter> chain = one_value_filters(160);
  const auto path_of_call_77 = [&](const CallFrequencies& frequencies) {
    const Filter fused = propose_runs(chain, call_mix({kNative}, frequencies)).at(0).code;
    return PathCost({{kNative, 77, 1}}, fused).longest();
  };
  const std::uint32_t hot = path_of_call_77({{{{kNative, 77}, 9000}, {{kNative, 3}, 500}}});
  EXPECT_EQ(hot, kFilterOverhead + 9);
  EXPECT_GE(path_of_call_77({}), hot + 5);
}

}  // namespace
}  // namespace bpftrim
