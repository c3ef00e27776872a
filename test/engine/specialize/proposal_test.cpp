// Whole proposals, and final code, that the checker of specializations must refuse.

#include "bpf/assembly.h"
#include "passes/specialize/fragments.h"
#include "specialize/proposed.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using ProposalChecker = NeedsClang;

TEST_F(ProposalChecker, ProvesEveryFragmentAndTheFinalCode) {
  ProposedProgram p({}, table_of(random_keys(3, 4)));
  p.plan().guard = guard_test(p.goal.version ^ 2);
  EXPECT_THAT(p.refusal(), HasSubstr("does not hold"));
  p.plan().guard.clear();
  EXPECT_THAT(p.refusal(), HasSubstr("runs off its end"));
  std::ranges::reverse(p.lookup().probe.value().entries);
  EXPECT_THAT(p.refusal(), HasSubstr("differs from the snapshot"));
  p.lookup().sampler = {make_constant(6, 0), make_jump(leave::kNext)};
  EXPECT_THAT(p.refusal(), HasSubstr("changes a register"));
  p.lookup().fallback_test = {make_jump(leave::kNull)};
  EXPECT_THAT(p.refusal(), HasSubstr("more than test"));
  std::ranges::find(p.proposal.functions.at(p.index).code, Op::Branch, &Insn::op)->cond = Cond::Sgt;
  EXPECT_THAT(p.refusal(), HasSubstr("another instruction"));
}

TEST_F(ProposalChecker, TakesATimeoutForNeitherAProofNorARefusal) {
  const ProposedProgram p({}, table_of(random_keys(40, 4)));
  VerdictCache cache;
  Solver hurried(cache, 1);
  EXPECT_THROW(check_specialization(p.goal, p.honest, hurried), TimedOut);
}

TEST_F(ProposalChecker, TakesNoFactFromThePlan) {
  ProposedProgram p({}, table_of(random_keys(3, 4)));
  p.lookup().arguments.key_in_frame.value() -= 8;
  EXPECT_THAT(p.refusal(), HasSubstr("other arguments"));
  p.plan().lookups.emplace(0, p.lookup());
  EXPECT_THAT(p.refusal(), HasSubstr("no lookup"));
  const GivenBytes invented{{{3, 0}, 1}};
  p.plan().given = &invented;
  EXPECT_THAT(p.refusal(), HasSubstr("not given"));
  const ObjectSurvey other(p.survey.object);
  p.plan().survey = &other;
  EXPECT_THAT(p.refusal(), HasSubstr("other code"));
  p.proposal.data = PrivateData(0, 0);
  EXPECT_THAT(p.refusal(), HasSubstr("another layout"));
  p.proposal.plans.clear();
  EXPECT_THAT(p.refusal(), HasSubstr("without a plan"));
  p.given.excluded = {"p"};
  EXPECT_THAT(p.refusal(), HasSubstr("must not change"));
}

TEST_F(ProposalChecker, UsesNoSnapshotAgainstItsObstacle) {
  const Snapshot snapshot = table_of(random_keys(3, 4));
  ProposedProgram p({.declarations = R"(SEC("uprobe.s") int sleeper(void* ctx) { return 0; })"}, snapshot);
  ASSERT_TRUE(p.goal.models.empty());
  const SnapshotModel model(*p.survey.use_of("table"), snapshot);
  p.plan().lookups.emplace(model.use->sites.at(0).at, LookupPlan{.model = &model, .answers_known_keys = true});
  EXPECT_THAT(p.refusal(), HasSubstr("may not be used"));
}

TEST_F(ProposalChecker, WantsTheSiteGuardAndEveryClearing) {
  ProposedProgram p({.body = "KEY(); OBEY(); LOOK_UP();"}, table_of(random_keys(3, 4)), true);
  p.lookup().site_guard.clear();
  EXPECT_THAT(p.refusal(), HasSubstr("site guard is missing"));
  p.lookup().site_guard = site_guard_test(2);
  EXPECT_THAT(p.refusal(), HasSubstr("does not hold"));
  p.lookup().assumes_uniform = true;
  EXPECT_THAT(p.refusal(), HasSubstr("taken to be alike"));
  p.plan().clearings.erase(p.plan().clearings.begin());
  EXPECT_THAT(p.refusal(), HasSubstr("does not clear"));
  p.proposal.functions.clear();
  EXPECT_THAT(p.refusal(), HasSubstr("does not clear"));
  p.plan().clearings.begin()->second = {site_guard_clearing(2)};
  EXPECT_THAT(p.refusal(), HasSubstr("other than its site guard"));
  p.plan().clearings[0] = {site_guard_clearing(0)};
  EXPECT_THAT(p.refusal(), HasSubstr("other clearings"));
}

TEST_F(ProposalChecker, ComparesNoIndexThatMayChange) {
  ProposedProgram p(
      {.type = "ARRAY",
       .body = "PACKET(0); struct value* v = bpf_map_lookup_elem(&table, &shared); return v ? v->kind : 7;",
       .declarations = "__u32 shared;",
       .capacity = 2},
      {"table"});
  p.lookup().probe = Probe{};
  EXPECT_THAT(p.refusal(), HasSubstr("an index may change"));
}

TEST_F(ProposalChecker, KeepsAGlobalFunctionInSight) {
  ProposedProgram p(
      {.body = "KEY(); return bpf_map_lookup_elem(&table, &key) ? hook(ctx) : 2;",
       .declarations = "__attribute__((noinline)) int hook(struct xdp_md* ctx) { return ctx->rx_queue_index; }"},
      {.map = "table", .is_frozen = true});
  p.lookup().fallback_test.clear();
  EXPECT_THAT(p.refusal(), HasSubstr("lose sight"));
}

void check_layout_of(const std::string& residual, const std::string& laid_out) {
  const auto parsed = [](const std::string& text) {
    Code code = parse_code(text);
    for (Insn& insn : code) insn.origin = 0;
    return code;
  };
  check_layout(parsed(residual), parsed(laid_out), TypedCode(parsed(residual), std::make_shared<Environment>()));
}

TEST(LayoutChecker, AllowsOnlyJumpsOrderAndInvertedBranches) {
  const std::string loop = "r0 = 0; L1:; r0 += 1; if r0 != r1 goto L2; goto L3; L2:; r1 -= 1; goto L1; L3:; exit";
  EXPECT_NO_THROW(check_layout_of(loop, "r0 = 0; L1:; r0 += 1; if r0 == r1 goto L3; r1 -= 1; goto L1; L3:; exit"));
  EXPECT_NO_THROW(check_layout_of(loop, "r0 = 0; goto L1; L2:; r1 -= 1; L1:; r0 += 1; if r0 != r1 goto L2; exit"));
  const std::map<std::string, std::string> wrong{
      {"r0 = 0; L1:; r0 += 1; if r0 != r1 goto L3; r1 -= 1; goto L1; L3:; exit", "another instruction"},
      {"r0 = 0; L1:; r0 += 1; if r0 > r1 goto L3; r1 -= 1; goto L1; L3:; exit", "another instruction"},
      {"r0 = 0; L1:; r0 += 1; if r0 != r1 goto L1; exit", "another path"},
      {"L1:; r0 = 0; r0 += 1; if r0 == r1 goto L3; r1 -= 1; goto L1; L3:; exit", "another path"},
      {"r0 = 0; L1:; r0 += 1; if r0 == r1 goto L3; r1 -= 1; L2:; goto L2; L3:; exit", "loops for ever"},
      {"r0 = 0; L1:; r0 += 1; if r0 == r1 goto L3; r1 -= 1; goto L1; r0 = 1; L3:; exit", "nothing leads to"}};
  for (const auto& each : wrong)
    EXPECT_THAT([&] { check_layout_of(loop, each.first); }, ThrowsMessage<Refused>(HasSubstr(each.second)))
        << each.first;
  EXPECT_THAT(
      [] {
        check_layout_of("r0 = 0; if r1 > 3 goto L1; r0 = 1; L1:; exit",
                        "r0 = 0; if r1 <= 3 goto L2; L1:; exit; L2:; r0 = 1; goto L1");
      },
      ThrowsMessage<Refused>(HasSubstr("ISA level")));
}

TEST(LayoutChecker, WantsAJumpBetweenAFastCallAndItsFills) {
  const std::string call = "*(u64 *)(r10 - 8) = r1; call 8;";
  const std::string fill = "r1 = *(u64 *)(r10 - 8); exit";
  EXPECT_NO_THROW(check_layout_of(call + fill, call + "goto L1; L1:;" + fill));
  EXPECT_THAT([&] { check_layout_of(call + fill, call + fill); }, ThrowsMessage<Refused>(HasSubstr("fast call")));
}

}  // namespace
}  // namespace bpftrim
