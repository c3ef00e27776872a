// The splicer's own proposals are spoiled, one way at a time, and the checker must refuse each.

#include <fmt/core.h>

#include "fuse/wrong_splices.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::Optional;

const auto kNotTheCall = Optional(HasSubstr("does not do as the tail call would"));
const auto kNotTheRule = Optional(HasSubstr("not the hook's rule"));

const std::string kCycle = R"(
  XDP(a); XDP(b); JUMPS(4, a, b);
  XDP(a) { CALL(ctx->rx_queue_index); return 1; }
  XDP(b) { CALL(0); return 2; })";

TEST_F(WrongSplices, OfTailCalls) {
  propose_tail_calls(kCycle);
  EXPECT_THAT(problem_with("if r9 >= 33", "if r9 >= 32 goto L0"), kNotTheCall);
  EXPECT_THAT(problem_with("if r9 >= 33", "if r9 > 33 goto L0"), kNotTheCall);
  EXPECT_THAT(problem_with("if r3 == 1", "if r3 == 2 goto L0"), kNotTheCall);
  EXPECT_THAT(problem_with("w3 = w3", "r3 = r3"), kNotTheCall) << "the index has 32 bits";
  EXPECT_THAT(problem_with("w3 = w3", "r1 = 0"), kNotTheCall);
  EXPECT_THAT(problem_with("r9 = -1", "r9 = 0"), Optional(HasSubstr("the entry")));
  EXPECT_THAT(problem_with("w3 = w3", "call 7"), Optional(HasSubstr("effects of its own")));
  EXPECT_THAT(problem_with("w3 = w3", "*(u64 *)(r10 - 8) = r3"), Optional(HasSubstr("not its own")));
  EXPECT_THAT(problem_with("w0 = 1", "w0 = 2"), Optional(HasSubstr("its copy differs")));
  for (const EmptyCalls calls : {EmptyCalls::Counted, EmptyCalls::Disputed}) {
    goal.empty_calls = calls;
    EXPECT_THAT(problem(splice), kNotTheCall);
  }
}

TEST_F(WrongSplices, ThatPassOverAnUnfilledSlot) {
  const std::string source = "XDP(a); JUMPS(2, a); XDP(a) { return 1; } XDP(b) { CALL(trace); return 2; }";
  propose_tail_calls(source);
  const Splice without_call = splice;
  propose_tail_calls(source, {});
  EXPECT_THAT(problem(without_call), kNotTheCall);
}

TEST_F(WrongSplices, ThatClearASlotWhichIsStillInUse) {
  propose_tail_calls("XDP(a); JUMPS(2, a); XDP(a) { return 1; } XDP(b) { CALL(trace); return 2; }");
  const auto call = std::ranges::find_if(splice.code, &Insn::is_conditional) - splice.code.begin();
  splice.code.insert(splice.code.begin() + call, parse_insn("*(u64 *)(r10 - 8) = 0"));
  splice.points.insert(splice.points.begin() + call, std::nullopt);
  EXPECT_THAT(problem(splice), kNotTheCall);
}

TEST_F(WrongSplices, ThatLoopWithoutCounting) {
  const FusionPlan plan = plan_fusion({from_c(kCycle)}, {.assumes_empty_slots = true});
  propose_tail_calls(kCycle);
  std::vector<Stage> stages = plan.runs[0].stages;
  stages[0].counts = false;
  EXPECT_THAT(problem(std::get<Splice>(make_splice(plan.goal.graph(), {goal, stages}))),
              Optional(HasSubstr("cannot tell when")));
}

TEST_F(WrongSplices, ThatMixJumpsWithRealCallsBeyondTheLimit) {
  propose_tail_calls(stages_source(4), {.replaceable = {{"jumps", 3, 3}}, .assumes_depth = true});
  goal.assumes_depth = false;
  EXPECT_THAT(problem(splice), Optional(HasSubstr("cannot tell when")));
}

TEST_F(WrongSplices, OfXdpChains) {
  propose_chain(ChainHook::Xdp, "XDP(m) { return ctx->rx_queue_index; }");
  EXPECT_THAT(problem_with("if r1 == 2", "if r1 == 1 goto L0"), kNotTheRule);
  EXPECT_THAT(problem_with("r1 &= 63", "w1 = w1"), kNotTheRule);
  EXPECT_THAT(problem_with("r1 = r9", "r1 = r1"), kNotTheRule);
  EXPECT_THAT(problem_with("r0 = 2", "r0 = 1"), kNotTheRule);
  EXPECT_THAT(problem_with("r9 = r1", "r9 = r2"), Optional(HasSubstr("the entry")));
  std::ranges::reverse(goal.members);
  EXPECT_THAT(problem(splice), Optional(HasSubstr("the entry")));
}

TEST_F(WrongSplices, ThatFollowAnotherHooksRule) {
  propose_chain(ChainHook::Tcx, R"(SKB("tc", m) { return ctx->mark; })");
  goal.rule->hook = ChainHook::Tc;
  EXPECT_THAT(problem(splice), kNotTheRule);
  propose_chain(ChainHook::Cgroup, R"(SKB("cgroup_skb/ingress", m) { return ctx->mark & 1; })");
  EXPECT_THAT(problem_with("r9 &= r0", "r9 |= r0"), kNotTheRule);
  propose_chain(ChainHook::Cgroup, R"(SKB("cgroup_skb/egress", m) { return ctx->mark & 3; })");
  EXPECT_THAT(problem_with("r0 ^= 2", "r0 ^= 0"), kNotTheRule);
  propose_chain(ChainHook::Lsm, R"(SEC("lsm/file_open") long m(long* ctx) { return ctx[1]; })");
  EXPECT_THAT(problem_with("if r0 != 0", "if w0 != 0 goto L0"), kNotTheRule);
}

TEST_F(WrongSplices, ThatLeaveTheClassOfAnEarlierFilter) {
  propose_chain(ChainHook::Tc, R"(SKB("tc", m) { ctx->tc_classid = ctx->mark; return -1; })");
  EXPECT_THAT(problem_with("*(u32 *)(r1 + 72) = r0", "r0 = 0"), kNotTheRule);
}

TEST_F(WrongSplices, WhoseStateAMemberOverwrites) {
  propose_chain(ChainHook::Xdp, "XDP(m) { CROWD(); FRAME(16); return 2; }");
  ASSERT_EQ(splice.frame_shift, 8);
  Splice changed = splice;
  changed.frame_shift = 0;
  EXPECT_THAT(problem(changed), Optional(HasSubstr("no place of its own")));
  changed.frame_shift = 16;
  EXPECT_THAT(problem(changed), Optional(HasSubstr("its copy differs")));
  changed = splice;
  changed.counter = Place{7};
  EXPECT_THAT(problem(changed), Optional(HasSubstr("overwrites the glue's state")));
}

TEST_F(WrongSplices, InWhichARealCallSkipsMembers) {
  const NamedObject caller = from_c("JUMPS(4); XDP(m) { CALL(1); return 2; }");
  FusionPlan plan = plan_fusion({from_c("XDP(n) { return 2; }"), caller}, chain_of(ChainHook::Xdp, 2));
  std::vector<Stage> stages = plan.runs[0].stages;
  const TailGraph& graph = plan.goal.graph();
  propose(std::move(plan));
  std::ranges::reverse(stages);
  std::ranges::reverse(goal.members);
  EXPECT_THAT(problem(std::get<Splice>(make_splice(graph, {goal, stages}))), Optional(HasSubstr("would not end so")));
}

TEST_F(WrongSplices, WithAnyJumpLedElsewhere) {
  propose_tail_calls(kCycle);
  const auto entry = std::ranges::find(splice.code, Op::Label, &Insn::op);
  const auto last =
      std::find_if(splice.code.rbegin(), splice.code.rend(), [](const Insn& i) { return i.op == Op::Label; });
  int tried = 0;
  for (std::size_t line = 0; line < splice.code.size(); ++line) {
    if (!splice.code[line].has_target()) continue;
    Splice changed = splice;
    changed.code[line].label = splice.code[line].label == entry->label ? last->label : entry->label;
    EXPECT_NE(problem(changed), std::nullopt) << "line " << line;
    ++tried;
  }
  EXPECT_GE(tried, 5);
}

/// Each run is right by itself, and the writer must still refuse them.
class WrongFusions : public NeedsClang {
 protected:
  ProvedRun prove(const FusionGoal& goal, const RunPlan& run) {
    return check_splice(goal.graph(), run.goal, std::get<Splice>(make_splice(goal.graph(), run)), solver_);
  }
  static std::optional<std::string> problem(const FusionGoal& goal, const std::vector<ProvedRun>& runs) {
    return why_refused([&] { with_proved_runs(goal, runs); });
  }

 private:
  VerdictCache cache_;
  Solver solver_{cache_, kReplayEffort};
};

TEST_F(WrongFusions, ThatALongRunComesTo) {
  const NamedObject input = from_c(stages_source(36));
  const FusionPlan plan = plan_fusion({input}, {.entries = {"p30"}});
  const ProvedRun proved = prove(plan.goal, plan.runs.at(0));
  EXPECT_EQ(problem(plan.goal, {proved}), std::nullopt);
  const FusionGoal from_the_start({input}, {.entries = {"p0", "p30"}});
  EXPECT_THAT(problem(from_the_start, {prove(from_the_start, plan.runs[0])}),
              Optional(HasSubstr("a run that comes here")));
  EXPECT_THAT(problem(FusionGoal({input}, {.entries = {"p30"}}), {proved}), Optional(HasSubstr("another object")));
}

TEST_F(WrongFusions, ThatAssumeMoreThanTheUser) {
  FusionPlan plan = plan_fusion({from_c(stages_source(4))}, {});
  plan.runs.at(0).goal.assumes_depth = true;
  EXPECT_THAT(problem(plan.goal, {prove(plan.goal, plan.runs[0])}), Optional(HasSubstr("another fusion")));
}

TEST_F(WrongFusions, OfAnotherChain) {
  const std::string source = "XDP(m) { return ctx->rx_queue_index; }";
  const FusionPlan plan = plan_fusion({from_c(source), from_c(source, "-DOTHER")}, chain_of(ChainHook::Xdp, 2));
  const auto not_the_chain = Optional(HasSubstr("not of the whole chain"));
  RunPlan run = plan.runs.at(0);
  EXPECT_EQ(problem(plan.goal, {prove(plan.goal, run)}), std::nullopt);
  EXPECT_THAT(problem(plan.goal, {}), not_the_chain);
  run.goal.rule->hook = ChainHook::Tcx;
  EXPECT_THAT(problem(plan.goal, {prove(plan.goal, run)}), not_the_chain);
  run = plan.runs[0];
  std::ranges::reverse(run.stages);
  std::ranges::reverse(run.goal.members);
  EXPECT_THAT(problem(plan.goal, {prove(plan.goal, run)}), not_the_chain);
}

TEST_F(WrongFusions, AreNotProposedBehindAnEntryThatCannotBeRead) {
  const NamedObject input = from_c(stages_source(4) + R"(XDP(odd) { asm volatile(".quad 0xff"); CALL(1); return 1; })");
  ASSERT_TRUE(function_named(input.object, "odd").untouchable);
  EXPECT_EQ(tail_calls_in(fuse({input}, {.entries = {"p1"}}).object, "p1"), 0);
  EXPECT_THROW(fuse({input}, {.entries = {"odd", "p1"}}), NothingToFuse);
}

}  // namespace
}  // namespace bpftrim
