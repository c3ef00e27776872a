#include "check/on_host.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

class WalkedCode : public CheckOnHost {
 protected:
  /// Where `cfg.on` is unknown, the verifier refuses the index, so only given values turn the branch on.
  static void put_switched(const std::string& folder, int hidden_statements = 12) {
    std::string statements;
    for (int i = 0; i < hidden_statements; ++i) statements += fmt::format("sum += {};", i + 3);
    build(folder + "/s.o",
          "const volatile struct { unsigned index, mode : 4, low : 4; unsigned short ports[3]; } cfg = {};\n"
          "char table[4];\n"
          "SEC(\"xdp\") int switched(void* ctx) {\n  volatile int sum = table[cfg.index];\n"
          "  if (cfg.ports[1] * 3 == 240 + cfg.mode) {\n" +
              statements + "\n  }\n  return 2;\n}\n");
  }

  double percent_under(const std::string& yaml) {
    configure(yaml);
    EXPECT_EQ(bpftrim("stats a/s.o --kernel host --json"), 0) << err;
    return reported("switched").at("coverage").at("percent");
  }
};

TEST_F(WalkedCode, NamesTheSwitchThatHidesTheRest) {
  put_switched("a");
  EXPECT_LT(percent_under(""), 50);
  const nlohmann::json coverage = reported("switched").at("coverage");
  const nlohmann::json& hidden = coverage.at("hidden").at(0);
  EXPECT_EQ(hidden.at("kind"), "setting");
  EXPECT_THAT(hidden.at("cause").get<std::string>(), HasSubstr("cfg"));
  EXPECT_EQ(hidden.at("source").at("line"), 7);
  EXPECT_EQ(hidden.at("slots").get<int>() + coverage.at("walked_slots").get<int>(), coverage.at("slots"));
}

TEST_F(WalkedCode, DeadJumpsBetweenTwoDecidedOnesDoNotCount) {
  build("a/j.o", R"c(SEC("xdp") __attribute__((naked)) int jumps(void* ctx) {
    asm volatile("r2 = *(u32*)(r1 + 12); r3 = 5; if r3 > 4 goto +4;"
                 "if r2 == 1 goto +3; if r2 == 2 goto +2; if r2 == 3 goto +1; r0 = 1;"
                 "if r3 > 3 goto +1; r0 = 3; r0 = 2; exit");
  })c");
  ASSERT_EQ(bpftrim("stats a/j.o --kernel host --json"), 0) << err;
  EXPECT_EQ(reported("jumps").at("coverage").at("walked_slots"), 6);
}

TEST_F(WalkedCode, AJumpBehindABranchCountsOnlyIfTheBranchCanFallThrough) {
  for (const auto& [test, walked] : {std::pair("r3 > 4", 9), std::pair("r2 > 4", 10)}) {
    build("a/j.o", std::string(R"c(SEC("xdp") __attribute__((naked)) int jumps(void* ctx) {
      asm volatile("r2 = *(u32*)(r1 + 12); r3 = 5; r0 = 2; if r2 == 1 goto +3; if )c") +
                       test + R"c( goto +4;"
                   "if r3 > 3 goto +1; r0 = 3; r0 = 1; exit; r0 = 0; exit");
    })c");
    ASSERT_EQ(bpftrim("stats a/j.o --kernel host --json"), 0) << err;
    EXPECT_EQ(reported("jumps").at("coverage").at("walked_slots"), walked) << test;
  }
}

TEST_F(WalkedCode, TwoMembersOfAUnionCannotBothHaveAValue) {
  build("a/u.o", R"(const volatile union { unsigned raw; struct { unsigned debug : 1, trace : 1; }; } cfg = {};
                    SEC("xdp") int reads(void* ctx) { return cfg.debug; })");
  configure("globals: {cfg: {debug: 1, trace: 1}}");
  EXPECT_EQ(bpftrim("check a/u.o --kernel host"), 0) << err;
  configure("globals: {cfg.raw: 0}\nconfigurations: {loud: {globals: {cfg.debug: 1}}}");
  EXPECT_EQ(bpftrim("check a/u.o --kernel host"), 2);
  EXPECT_THAT(err, HasSubstr("cfg.raw: it shares bits with cfg.debug"));
}

TEST_F(WalkedCode, FieldsAreSetByNameInEverySpelling) {
  put_switched("a");
  EXPECT_EQ(percent_under("globals: {'cfg.ports[1]': 81, cfg.mode: 3}"), 100);
  EXPECT_EQ(percent_under("globals: {cfg: {ports: [1, 82], mode: 6, low: 15}}"), 100);
  EXPECT_LT(percent_under("globals: {cfg: {ports: [1, 82], mode: 5}}"), 50);
  EXPECT_EQ(percent_under("globals: {cfg.mode: 3}\nconfigurations: {web: {globals: {cfg.ports: [0, 81]}}}"), 100);
}

TEST_F(WalkedCode, AFieldThatDoesNotFitIsNamed) {
  put_switched("a");
  for (const auto& [globals, problem] :
       std::map<std::string, std::string>{{"cfg.mdoe: 1", "it has no field mdoe, only index, mode, low, ports"},
                                          {"cfg.mode: 16", "cfg.mode"},
                                          {"'cfg.ports[3]': 1", "cfg.ports"},
                                          {"cfg.index.x: 1", "it is no struct"}}) {
    configure("globals: {" + globals + "}");
    EXPECT_EQ(bpftrim("stats a/s.o --kernel host"), 2) << globals;
    EXPECT_THAT(err, HasSubstr(problem));
  }
}

TEST_F(WalkedCode, ABudgetHoldsTheShare) {
  put_switched("a");
  put_switched("base", 0);
  EXPECT_EQ(bpftrim("check a/s.o --kernel host --base base --budget coverage=90%"), 1);
  EXPECT_THAT(out,
              testing::ContainsRegex("under the budget of 90%; the setting cfg.ports.1. hides .*; the base has 100%"));
  EXPECT_EQ(bpftrim("check a/s.o --kernel host --budget coverage=10%"), 0) << out;
  EXPECT_EQ(bpftrim("check a/s.o --kernel none --budget coverage=10%"), 3) << out;
}

TEST_F(WalkedCode, AConfigurationIsOnlyLoadedOnItsRangeOfKernels) {
  put_switched("a");
  const auto under = [](const std::string& range) {
    return fmt::format("configurations: {{web: {{kernels: '{}', globals: {{'cfg.ports[1]': 80}}}}}}", range);
  };
  EXPECT_EQ(percent_under(under(">=4.4")), 100);
  EXPECT_EQ(reported("switched").at("kernels").size(), 2U);
  EXPECT_LT(percent_under(under("3.10..4.3")), 50);
  EXPECT_EQ(reported("switched").at("kernels").size(), 1U);
}

TEST_F(WalkedCode, GrowthHasAFloor) {
  put_switched("a", 3);
  put_switched("base", 1);
  const std::string check = "check a/s.o --kernel none --base base --budget ";
  EXPECT_EQ(bpftrim(check + "instructions=+5%"), 1);
  EXPECT_EQ(bpftrim(check + "'instructions=+5% or +6'"), 0) << out;
  EXPECT_EQ(bpftrim(check + "'instructions=+5 or +5%'"), 1);
  EXPECT_EQ(bpftrim(check + "'instructions=+100% or +1'"), 0) << out;
}

TEST_F(WalkedCode, ARefusedProgramSaysWhichOthersItHoldsBack) {
  build("a/t.o", R"(
    SEC("xdp") int only_here(void* ctx) { return 1; }
    SEC("xdp") int unrelated(void* ctx) { return 2; }
    struct { int (*type)[3], (*max_entries)[1], (*key_size)[4]; int (*values[])(void*); } jumps SEC(".maps") = {.values = {only_here}};
    SEC("xdp") int entry(unsigned* ctx) {
      ((long (*)(void*, void*, int))12)(ctx, &jumps, 0);
      return *(char*)(long)ctx[0];
    })");
  EXPECT_EQ(bpftrim("check a/t.o --kernel host"), 1);
  EXPECT_THAT(out, HasSubstr("; it holds back only_here, which only it leads to"));
}

}  // namespace
}  // namespace bpftrim
