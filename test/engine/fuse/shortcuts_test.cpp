#include "passes/fuse/shortcuts.h"

#include <fmt/format.h>

#include "bpf/assembly.h"
#include "fuse/sources.h"
#include "kernel/each_kernel.h"
#include "passes/fuse/plan.h"
#include "support/seeded.h"
#include "workload/comparison.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::Optional;

std::optional<std::string> shortcut_problem(const TypedCode& code, const Shortened& shortened,
                                            std::optional<Place> spare, Solver& solver) {
  return why_refused([&] { require_same_behaviour(code, shortened, spare, solver); });
}

class WrongShortcuts : public testing::Test {
 protected:
  /// The new code is the old without `repeat`.
  std::optional<std::string> problem(const std::string& between, const std::string& repeat) {
    const std::string text = fmt::format(
        "r6 = r1; r0 = 2; r2 = *(u32 *)(r6 + 0); r3 = *(u32 *)(r6 + 4); r4 = r2; r4 += 20; if r4 > r3 goto L1;"
        "r4 = *(u8 *)(r2 + 9); if r4 != 6 goto L1; r4 = *(u32 *)(r6 + 12); if r4 > 5 goto L1\n{}\n{}\nL1:\nexit",
        between, repeat);
    const TypedCode code(parse_code(text), std::make_shared<Environment>(Environment{.hook = Hook::Xdp}));
    const std::size_t end = code.code().size() - 2;
    const std::size_t begin = end - parse_code(repeat).size();
    Shortened shortened;
    for (Position at = 0; at < code.code().size(); ++at) {
      if (at >= begin && at < end) continue;
      shortened.code.push_back(code[at]);
      shortened.lines.emplace_back(at);
    }
    return shortcut_problem(code, shortened, std::nullopt, solver_);
  }

 private:
  VerdictCache cache_;
  Solver solver_{cache_, kReplayEffort};
};

const std::string kProtocol = "r2 = *(u32 *)(r6 + 0); r4 = *(u8 *)(r2 + 9); if r4 != 6 goto L1";
const std::string kInterface = "r4 = *(u32 *)(r6 + 12); if r4 > 7 goto L1";
std::string bounds(int bytes) {
  return fmt::format("r2 = *(u32 *)(r6 + 0); r3 = *(u32 *)(r6 + 4); r2 += {}; if r2 > r3 goto L1", bytes);
}
const auto kUndecided = Optional(HasSubstr("is not decided"));

TEST_F(WrongShortcuts, ThatTakeAPlaceholderForItsValue) {
  EXPECT_EQ(problem("r7 = 0x5452", "if r7 == 80 goto L1"), std::nullopt);
  EXPECT_THAT(problem("r7 = 0x54524f50", "if r7 == 80 goto L1"), kUndecided);
  EXPECT_THAT(problem("r7 = 5", "if r7 == 0x54524f50 goto L1"), kUndecided);
  EXPECT_THAT(problem("*(u64 *)(r10 - 8) = 0x54524f50; r7 = *(u64 *)(r10 - 8)", "if r7 == 80 goto L1"), kUndecided);
  EXPECT_THAT(problem("", "*(u32 *)(r10 - 8) = 0x54524f50"), Optional(HasSubstr("cannot be left out")));
  EXPECT_THAT(problem("", "r7 = 0x54524f50"), Optional(HasSubstr("cannot be left out")));
}

TEST_F(WrongShortcuts, AreToldFromRightOnes) {
  EXPECT_EQ(problem("call 7; r0 = 2", kProtocol), std::nullopt);
  EXPECT_EQ(problem("*(u8 *)(r2 + 9) = 1", bounds(14)), std::nullopt);
  EXPECT_EQ(problem("*(u8 *)(r2 + 9) = 1", kInterface), std::nullopt);
  EXPECT_THAT(problem("", bounds(21)), kUndecided);
  EXPECT_THAT(problem("", "r4 = *(u32 *)(r6 + 12); if r4 > 4 goto L1"), kUndecided);
  EXPECT_THAT(problem("", "r4 = *(u8 *)(r2 + 8); if r4 != 6 goto L1"), kUndecided);
}

TEST_F(WrongShortcuts, PastWhatChangesTheInput) {
  EXPECT_THAT(problem("*(u8 *)(r2 + 9) = 1", kProtocol), kUndecided);
  EXPECT_THAT(problem("*(u32 *)(r6 + 12) = r0", kInterface), kUndecided);
  EXPECT_THAT(problem("r1 = r6; r2 = 8; call 44", bounds(14)), kUndecided);
  EXPECT_THAT(problem("r1 = r6; r2 = 8; call 44", kProtocol), kUndecided);
}

TEST_F(WrongShortcuts, ThatLeaveOutWhatCounts) {
  EXPECT_THAT(problem("", "r0 = 1"), Optional(HasSubstr("reads what may differ")));
  EXPECT_EQ(problem("", "r0 = 1; r0 += 1"), std::nullopt);
  EXPECT_THAT(problem("", "*(u8 *)(r2 + 9) = 1"), Optional(HasSubstr("cannot be left out")));
  EXPECT_THAT(problem("", "call 7"), Optional(HasSubstr("cannot be left out")));
}

TEST(ShortcutsPastAConstant, KeepTheTestWhereAVerifierDoesNotKnowIt) {
  VerdictCache cache;
  Solver solver{cache, kReplayEffort};
  const auto keeps_test = [&](const std::string& lines) {
    const TypedCode code(parse_code("r0 = 0; r6 = 0;" + lines + "; if r6 > 7 goto L1; r0 = r6\nL1:\nexit"),
                         std::make_shared<Environment>(Environment{.hook = Hook::Xdp}));
    return std::ranges::count(propose_shortcuts(code, std::nullopt, solver).code, Op::Branch, &Insn::op) == 1;
  };
  EXPECT_FALSE(keeps_test("r6 += 2"));
  EXPECT_FALSE(keeps_test("*(u64 *)(r10 - 8) = r6; r6 = *(u64 *)(r10 - 8)"));
  EXPECT_TRUE(keeps_test("r6 = -r6"));
  EXPECT_TRUE(keeps_test("r6 = be16 r6; r6 += 2"));
  EXPECT_TRUE(keeps_test("*(u64 *)(r10 - 8) = 2; r6 = *(u64 *)(r10 - 8)"));
}

// Cycles of tail calls make such loops.
TEST(ShortcutsIntoALoop, AreRefusedIfItLosesItsFirstWayIn) {
  const TypedCode code(parse_code(R"(r0 = *(u32 *)(r1 + 12); r2 = 1; if r2 == 0 goto L2
                                     L1:; r0 += 1; if r0 < 9 goto L2; exit
                                     L2:; r0 += 2; goto L1)"),
                       std::make_shared<Environment>(Environment{.hook = Hook::Xdp}));
  VerdictCache cache;
  Solver solver(cache, kReplayEffort);
  EXPECT_THAT(shortcut_problem(code, propose_shortcuts(code, std::nullopt, solver), std::nullopt, solver),
              Optional(HasSubstr("does not jump to an instruction")));
}

/// Members that check the first bytes of a packet in a few ways, and sometimes change it.
class Parsers : private Seeded {
 public:
  std::string member() {
    std::string body = random.one_in(3) ? "CROWD();" : "";
    for (std::size_t rounds = 1 + random.below(2); rounds > 0; --rounds) {
      body += "{ __u8* p = (void*)(long)ctx->data; __u8* end = (void*)(long)ctx->data_end;";
      body += fmt::format("if (p + 16 > end) return {};", verdict());
      for (std::size_t steps = 1 + random.below(4); steps > 0; --steps) body += step();
      body +=
          fmt::format("STEP(p[{}]); {} }}", random.below(16), random.one_in(8) ? "bpf_xdp_adjust_head(ctx, 1);" : "");
    }
    return fmt::format("XDP(member) {{ {} return {}; }}", body, verdict());
  }

  std::vector<TestInput> packets() {
    std::vector<TestInput> inputs(300);
    for (TestInput& input : inputs) {
      input.packet.resize(14 + random.below(30));
      for (std::uint8_t& byte : input.packet) byte = random.one_in(2) ? 1 : random.below(4);
    }
    return inputs;
  }

 private:
  void TestBody() override {}
  int verdict() { return random.one_in(5) ? 1 : 2; }

  std::string step() {
    const std::size_t at = random.below(2);
    switch (random.below(8)) {
      case 0: return fmt::format("if (p + {} > end) return {};", 20 + 4 * random.below(2), verdict());
      case 1: return fmt::format("if (p[{}] > {}) return {};", at, 1 + random.below(2), verdict());
      case 2: return fmt::format("if (p[2] == 3) p[{}] ^= 1;", at);
      case 3: return "{ __u8* q = p + (p[0] & 3) * 4; if (q + 20 > end) return 2; STEP(q[19]); }";
      case 4: return "{ __u32 i = p[1]; if (i > 2) return 2; volatile __u8 t[3] = {4, 5, 6}; STEP(t[i]); }";
      case 5: return "bpf_ktime_get_ns();";
      default: return fmt::format("if (p[{}] != 1) return {};", at, verdict());
    }
  }
};

TEST_P(EachKernel, ShortcutsAreProvedLoadAndChangeNothing) {
  Parsers parsers;
  std::vector<NamedObject> pool;
  while (pool.size() < 12) pool.push_back(from_c(parsers.member(), fmt::format("-DMEMBER={}", pool.size())));
  int removed = 0;
  for (std::size_t first = 0; first < (GetParam() == "host" ? 48 : 12); ++first) {
    std::vector<NamedObject> inputs;
    for (std::size_t i = 0; i < 3; ++i) inputs.push_back(pool[(first + i * (1 + first / 12)) % pool.size()]);
    Fusion fusion = chain_of(ChainHook::Xdp, inputs.size());

    const FusionPlan plan = plan_fusion(inputs, fusion);
    const auto splice = std::get<Splice>(make_splice(plan.goal.graph(), plan.runs[0], true));
    const TypedCode code = typed_splice(plan.goal.graph(), splice);
    SCOPED_TRACE(to_text(code.code(), code.environment()));
    VerdictCache cache;
    Solver solver(cache, kReplayEffort);
    EXPECT_EQ(shortcut_problem(code, propose_shortcuts(code, splice.spare, solver), splice.spare, solver),
              std::nullopt);

    const FusedObject shortened = fuse(inputs, fusion);
    removed += shortened.report.runs[0].checks_removed;
    fusion.plain_runs = {"fused"};
    const std::vector<TestInput> packets = parsers.packets();
    const auto run = [&](const Object& object) {
      return kernel().test_run(object, index_of(object, "fused"), {}, packets);
    };
    EXPECT_EQ(run_difference(run(fuse(inputs, fusion).object), run(shortened.object)), std::nullopt);
  }
  EXPECT_GT(removed, 0);
}

class Shortcuts : public NeedsClang {
 protected:
  static std::vector<NamedObject> parsers() {
    const std::string source = R"(XDP(member) {
      PACKET(XDP_PASS);
      if (packet[12] != 8 || packet[23] != 17) return XDP_PASS;
      STEP(packet[MEMBER]);
      bpf_ktime_get_ns();
      return XDP_PASS;
    })";
    return {from_c(source, "-DMEMBER=1"), from_c(source, "-DMEMBER=2"), from_c(source, "-DMEMBER=3")};
  }
};

TEST_F(Shortcuts, LeaveOneOfEachCheck) {
  const FusedObject result = fuse(parsers(), chain_of(ChainHook::Xdp, 3));
  EXPECT_EQ(std::ranges::count(function_named(result.object, "fused").code, Op::Branch, &Insn::op), 3);
  EXPECT_EQ(result.report.runs[0].checks_removed, 6);
}

TEST_F(Shortcuts, AreGivenUpBeforeAChainIsCut) {
  const Fusion fitted =
      fit_fusion(parsers(), chain_of(ChainHook::Xdp, 3), [](const auto&, const FusionReport::Run& run) {
        return run.checks_removed > 0 ? std::optional<std::string>("refused") : std::nullopt;
      }).fusion;
  EXPECT_THAT(fitted.plain_runs, testing::ElementsAre("fused"));
  EXPECT_THAT(fitted.cuts, testing::IsEmpty());
}

}  // namespace
}  // namespace bpftrim
