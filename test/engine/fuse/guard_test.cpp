// Splices under a guard are spoiled, one way at a time, and the checker must refuse each.

#include "proof/splice/guard.h"

#include "fuse/wrong_splices.h"

namespace bpftrim {
namespace {

class WrongGuardedSplices : public WrongSplices {
 protected:
  /// The programs b and c are in slots 1 and 2.
  void propose_guarded(const std::string& source, bool guards_slots = true) {
    propose_tail_calls("JUMPS(4); XDP(a) { CALL(1); return 1; }" + source,
                       {.slots = {{"jumps", 1, "b"}, {"jumps", 2, "c"}},
                        .entries = {"a"},
                        .live = LiveFusion{.tag = 77, .guards_slots = guards_slots, .sizes = {{"jumps", 4}}}});
  }

  void propose_in_front(ChainHook hook) {
    propose(plan_fusion(
        {from_c(R"(SKB("tc", a) { return ctx->mark; } SKB("tc", b) { return ctx->len; })")},
        {.kind = FusionKind::Chain, .hook = hook, .members = {{0, "a"}, {0, "b"}}, .live = LiveFusion{.tag = 77}}));
  }

  [[nodiscard]] long guard_tests() const { return std::ranges::count(splice.code, kSpliceGuardRef, &Insn::ref); }

  /// With the last test of the guard always passing.
  std::optional<std::string> problem_without_last_test() {
    Splice changed = splice;
    *std::find(changed.code.rbegin(), changed.code.rend(), make_guard_load(0)) =
        make_alu(Alu::Mov, 8, 0, imm_operand(77));
    return problem(changed);
  }
};

const auto kUnlikeTheCall = testing::Optional(testing::HasSubstr("does not do as the tail call would"));

TEST_F(WrongGuardedSplices, OfTailCalls) {
  propose_guarded("XDP(b) { if (trace) CALL(2); return 2; } XDP(c) { return 3; }");
  EXPECT_EQ(guard_tests(), 2);
  EXPECT_THAT(problem_without_last_test(), kUnlikeTheCall) << "b has read memory since the first test";
  EXPECT_THAT(problem_with("if r0 != 77", "if r0 != 78 goto L0"), kUnlikeTheCall);
  EXPECT_THAT(problem_with("if r0 != 77", "if r0 == 0 goto L0"), kUnlikeTheCall) << "another composition may be armed";
  EXPECT_THAT(problem_with("call 12", "r0 = 0"), kUnlikeTheCall) << "with the guard off, the call must be made";
  EXPECT_THAT(problem_with("r0 = *(u16 *)(r0 + 2)", "r0 = *(u16 *)(r0 + 0)"),
              testing::Optional(testing::HasSubstr("memory that is not its own")));
}

TEST_F(WrongGuardedSplices, ShareATestOnlyAcrossCodeThatSeesNothingShared) {
  propose_guarded("XDP(b) { PACKET(5); if (packet[3]) CALL(2); return 2; } XDP(c) { return 3; }");
  EXPECT_EQ(guard_tests(), 1);
  EXPECT_THAT(problem_without_last_test(), kUnlikeTheCall);
  propose_guarded("XDP(b) { CALL(3); CALL(2); return 2; } XDP(c) { return 3; }");
  EXPECT_EQ(guard_tests(), 2) << "b has seen a slot";
  EXPECT_THAT(problem_without_last_test(), kUnlikeTheCall);
}

TEST_F(WrongGuardedSplices, ShareATestAcrossCountersThatDecideNothing) {
  const auto tests_with = [&](const std::string& work) {
    propose_guarded(
        "ARRAY(counts, __u64); volatile __u64 other; XDP(c) { return 3; }"
        "XDP(b) { __u32 key = 0; __u64* count = bpf_map_lookup_elem(&counts, &key); if (!count) return 0;" +
        work + "; CALL(2); return 2; }");
    return guard_tests();
  };
  EXPECT_EQ(tests_with("*count += ctx->rx_queue_index; ++trace; other = 1"), 1);
  EXPECT_EQ(tests_with("if (++*count == 9) return 9"), 2);
  EXPECT_EQ(tests_with("other = *count + 1"), 2);
  EXPECT_EQ(tests_with("count[0] = __sync_fetch_and_add(&trace, 1)"), 2);
  EXPECT_EQ(tests_with("bpf_ktime_get_ns()"), 2);
}

/// Half of a cycle would be counted by the glue, and half by the kernel.
TEST_F(WrongGuardedSplices, CannotKeepTheirOwnCount) {
  propose_guarded("XDP(b) { STEP(1); CALL(2); return 2; } XDP(c) { STEP(2); CALL(1); return 3; }", false);
  ASSERT_TRUE(splice.counter);
  RunPlan guarded = plan().runs.at(0);
  guarded.goal.guards_slots = guarded.stages.at(0).guards_slots = true;
  guarded.stages[0].counts = false;
  goal = guarded.goal;
  EXPECT_THAT(problem(splice), kUnlikeTheCall);
  EXPECT_THAT(problem(std::get<Splice>(make_splice(plan().goal.graph(), guarded))),
              testing::Optional(testing::HasSubstr("may reach the limit of tail calls")));
}

TEST_F(WrongGuardedSplices, InFrontOfTheirMembers) {
  const auto wrong_entry = testing::Optional(testing::HasSubstr("the entry does not start"));
  const auto wrong_end = testing::Optional(testing::HasSubstr("not the hook's rule"));
  propose_in_front(ChainHook::Tcx);
  EXPECT_THAT(problem_without_last_test(), wrong_entry);
  EXPECT_THAT(problem_with("r0 = -1", "r0 = 0"), wrong_entry) << "with the guard off, the members must run";
  EXPECT_THAT(problem_with("r0 = -2", "r0 = -1"), wrong_end) << "they would run twice";
  EXPECT_THAT(problem_with("r0 = -2", "r0 = 0"), wrong_end) << "the tc filters would not run";
  propose_in_front(ChainHook::Tc);
  EXPECT_THAT(problem_with("r0 = 0", "r0 = -1"), wrong_end);
  EXPECT_THAT(problem_with("r0 = *(u32 *)(r1 + 44)", "r0 = 0"), wrong_end) << "tc_index would be lost";
  EXPECT_THAT(problem_with("*(u32 *)(r1 + 72)", "r0 = 0"), wrong_end);
  EXPECT_THAT(problem_with("*(u32 *)(r1 + 72)", "*(u32 *)(r2 + 72) = r0"), wrong_end);
}

}  // namespace
}  // namespace bpftrim
