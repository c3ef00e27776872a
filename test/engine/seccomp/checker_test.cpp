#include "seccomp/filters.h"

namespace bpftrim {
namespace {

using Verdict = FilterVerdict::Kind;
using Chain = std::vector<Filter>;

void expect_refuted(const Chain& chain, const Filter& wrong) {
  const FilterVerdict verdict = check_filters(chain, Chain{wrong});
  ASSERT_EQ(verdict.kind, Verdict::Refuted);
  EXPECT_NE(run_filters(chain, verdict.call), run_filters(Chain{wrong}, verdict.call));
}

void expect_only(const Chain& chain, const Filter& right, const Filter& wrong) {
  EXPECT_EQ(check_filters(chain, Chain{right}).kind, Verdict::Proved);
  expect_refuted(chain, wrong);
  expect_alike(chain, {right}, {{1000}, {1000, 0, 0, 0, 7}, {1001}});
}

TEST(FilterChecker, AShiftBy32OrMoreIsKnownOnlyWhereTheProcessorMasksItsCount) {
  const auto on_arch = [](std::uint32_t arch, Filter body) {
    body.insert(body.begin(), {load_word(kArchField), jump(BPF_JEQ, arch, 1, 0), ret(0), load_word(4)});
    body.insert(body.end(), {alu(BPF_AND, 0xfff), alu(BPF_OR, kErrno), kRetA});
    return Chain{body};
  };
  const Filter by_40{stmt(BPF_LDX | BPF_IMM, 40), alu(BPF_LSH | BPF_X)};
  const Filter by_8{alu(BPF_LSH, 8)};
  EXPECT_EQ(check_filters(on_arch(kNative, by_40), on_arch(kNative, by_8)).kind, Verdict::Proved);
  const Chain power = on_arch(AUDIT_ARCH_PPC64LE, by_40);
  EXPECT_THAT(verify_seccomp(named(power), on_arch(AUDIT_ARCH_PPC64LE, by_8)).reason,
              testing::HasSubstr("a shift by 32"));
  EXPECT_EQ(outputs_of(fuse_seccomp(named(power))), power);
}

TEST(FilterChecker, ThePartsOfAResultMustBeInstallable) {
  const Filter locks = on_call(317, kErrno | 1);  // seccomp(2) on x86-64.
  const Filter other = on_call(1000, kTrap);
  EXPECT_EQ(verify_seccomp(named({other, locks}), Chain{other, locks}).verdict.kind, Verdict::Proved);
  EXPECT_THAT(verify_seccomp(named({other, locks}), Chain{locks, other}).reason,
              testing::HasSubstr("cannot be installed"));
  const Filter notifies = on_call(1000, SECCOMP_RET_USER_NOTIF);
  expect_refusal([&] { verify_seccomp(named({notifies}), Chain{notifies, notifies}); }, "belongs to one filter");
  const Filter longest(BPF_MAXINSNS, ret(kAllow));
  expect_refusal([&] { verify_seccomp(named({{ret(kAllow)}}), Chain(4, longest)); }, "32,768");
}

TEST(FilterChecker, GivesTokensOnlyForAResultThatPassesEveryCheck) {
  static_assert(!std::is_constructible_v<ProvedFilter, Filter> && !std::is_default_constructible_v<ProvedFilter>);
  const Filter locks = on_call(317, kErrno | 1);
  const Filter other = on_call(1000, kTrap);
  const std::vector<ProvedFilter> proved = verify_seccomp(named({other, locks}), Chain{other, locks}).proved;
  ASSERT_EQ(proved.size(), 2);
  EXPECT_EQ(proved[1].bytes(), filter_bytes(locks));
  EXPECT_TRUE(verify_seccomp(named({other, locks}), Chain{other}).proved.empty());
  EXPECT_TRUE(verify_seccomp(named({other, locks}), Chain{locks, other}).proved.empty());
}

TEST(FilterChecker, TiesKeepTheNewestData) {
  expect_only({on_call(1000, kErrno | 1), on_call(1000, kErrno | 2)}, on_call(1000, kErrno | 2),
              on_call(1000, kErrno | 1));
}

TEST(FilterChecker, ActionsAreSigned) {
  const Filter kills = on_call(1000, SECCOMP_RET_KILL_PROCESS);
  expect_only({kills, on_call(1000, kErrno | 2)}, kills, on_call(1000, kErrno | 2));
  expect_refuted({kills, on_call(1000, SECCOMP_RET_KILL_THREAD)}, on_call(1000, SECCOMP_RET_KILL_THREAD));
}

TEST(FilterChecker, OnlyAllowLosesItsData) {
  expect_only({on_call(1000, kAllow | 5)}, {ret(kAllow)}, on_call(1000, SECCOMP_RET_LOG));
  expect_refuted({on_call(1000, SECCOMP_RET_LOG | 5)}, on_call(1000, SECCOMP_RET_LOG));
}

TEST(FilterChecker, DivisionByZeroEndsTheFilterWithZero) {
  const Filter divides = only_for(1000, {load_word(4), kTax, alu(BPF_DIV | BPF_X), ret(kAllow)});
  expect_only({divides}, only_for(1000, {load_word(4), jump(BPF_JEQ, 0, 0, 1), ret(0), ret(kAllow)}), {ret(kAllow)});
}

TEST(FilterChecker, RegistersStartAsZeroInEachFilter) {
  const Filter sets_x = only_for(1000, {stmt(BPF_LDX | BPF_IMM, 9), ret(kAllow)});
  const Filter reads_x = only_for(1000, {stmt(BPF_LD | BPF_IMM, kErrno | 2), alu(BPF_OR | BPF_X), kRetA});
  expect_only({sets_x, reads_x, sets_x}, on_call(1000, kErrno | 2), on_call(1000, kErrno | 11));
}

TEST(FilterChecker, FindsTheOneValueOfAHighHalf) {
  const Chain chain{refusing(39, {0x1234567800000005})};
  const FilterVerdict verdict = check_filters(chain, Chain{refusing(39, {})});
  EXPECT_EQ(verdict.kind, Verdict::Refuted);
  EXPECT_EQ(verdict.call, (SeccompCall{39, kNative, 0, 0, 5, 0x12345678}));
}

TEST(FilterChecker, SeesOtherArchitecturesAndX32) {
  const Filter any_arch{load_word(0), jump(BPF_JGE, 0x40000000, 0, 2), jump(BPF_JEQ, ~0U, 1, 0), ret(0), ret(kAllow)};
  expect_refuted({empty_filter(kAllow, false)}, any_arch);
  expect_refuted({empty_filter(kAllow, false)}, {load_word(1), jump(BPF_JEQ, kNative, 1, 0), ret(0), ret(kAllow)});
}

TEST(FilterChecker, RefusesToLoseTheCache) {
  const Chain chain{on_call(7, kErrno)};
  const Filter through_a{load_word(0), jump(BPF_JEQ, 7, 0, 1), ret(kErrno), stmt(BPF_LD | BPF_IMM, kAllow), kRetA};
  EXPECT_EQ(check_filters(chain, Chain{through_a}).kind, Verdict::Uncached);
  EXPECT_EQ(check_filters(Chain{through_a}, chain).kind, Verdict::Proved);

  const Filter loses_one{load_word(0), jump(BPF_JEQ, 7, 0, 1), ret(kErrno), jump(BPF_JEQ, 300, 0, 1), load_word(4),
                         ret(kAllow)};
  const FilterVerdict verdict = check_filters(chain, Chain{loses_one});
  EXPECT_EQ(verdict.kind, Verdict::Uncached);
  EXPECT_EQ(verdict.call[kNumberField], 300);
}

TEST(FilterChecker, RefutesEveryChangedConstantOfAFusedFilter) {
  const Chain chain = one_value_filters(4);
  const Filter fused = fuse_seccomp(named(chain)).outputs.at(0).code.instructions();
  for (std::size_t at = 0; at < fused.size(); ++at) {
    if (fused[at].is_goto()) continue;
    Filter wrong = fused;
    wrong[at].k ^= wrong[at].code == kLoadField ? 4 : 0x10000;
    SCOPED_TRACE(at);
    expect_refuted(chain, wrong);
  }
}

TEST(FilterChecker, FindsEachValueMissingFromALongList) {
  const Filter list = long_list(4, 40, kErrno);
  const Filter fused = fuse_seccomp(named({list})).outputs.at(0).code.instructions();
  for (std::size_t at = 0; at < fused.size(); ++at) {
    if (fused[at].code != (BPF_JMP | BPF_JEQ)) continue;
    Filter wrong = fused;
    ++wrong[at].k;
    expect_refuted({list}, wrong);
  }
}

TEST(FilterChecker, RelatesALongListToTheBitsOfItsWord) {
  // All values from 5000 to 5117 have the bit 0x1000.
  const auto guarded = [](const Filter& guard) {
    Filter filter = long_list(4, 40, kErrno);
    filter.insert(filter.begin(), guard.begin(), guard.end());
    return filter;
  };
  const Chain list{long_list(4, 40, kErrno)};
  EXPECT_EQ(check_filters(list, Chain{guarded({load_word(4), jump(BPF_JSET, 0x1000, 1, 0), ret(kAllow)})}).kind,
            Verdict::Proved);
  expect_refuted(list, guarded({load_word(4), alu(BPF_SUB, 5000), jump(BPF_JEQ, 0, 0, 1), ret(kAllow)}));
}

TEST(FilterChecker, TakesNoFilterThatTheKernelWouldRefuse) {
  const Chain unfinished{{ret(kAllow), load_word(0)}};
  EXPECT_THROW(check_filters(Chain{{ret(kAllow)}}, unfinished), Refused);
}

}  // namespace
}  // namespace bpftrim
