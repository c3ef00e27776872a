#include "kernel/loader/verifier_log.h"

#include <gmock/gmock.h>

namespace bpftrim {
namespace {

const std::string kTotals =
    "verification time 7 usec\nstack depth 8+0\nprocessed 42 insns (limit 1000000) total_states 1\n";

TEST(VerifierLog, ComplaintIsTheLastMessageBeforeTheTotals) {
  EXPECT_EQ(complaint("a remark\nR0 !read_ok\n" + kTotals), "R0 !read_ok");
  EXPECT_EQ(complaint("R0 !read_ok\nprocessed 1 insns\n"), "R0 !read_ok");
  EXPECT_EQ(complaint("bad context access\n; return ctx->data;\n" + kTotals), "bad context access");
  EXPECT_EQ(complaint("no line end" + kTotals), "no line end");
  EXPECT_EQ(complaint("invalid access to packet, off=0\nR1 is outside\n" + kTotals),
            "invalid access to packet, off=0: R1 is outside");
  EXPECT_EQ(complaint("infinite loop detected\ncur state: R1=0\nold state: R1=0\n" + kTotals),
            "infinite loop detected");
  EXPECT_EQ(complaint(kTotals), "");
  EXPECT_EQ(complaint(""), "");
}

TEST(VerifierLog, CountsProcessedInstructions) {
  EXPECT_EQ(processed_instructions("R0 !read_ok\n" + kTotals), 42U);
  EXPECT_EQ(processed_instructions("0: (b7) r0 = 0\n"), 0U);
}

/// Each step as "SLOT|BEFORE|AFTER".
std::vector<std::string> steps_of(std::string_view log) {
  LoadResult refusal;
  read_path(log, refusal);
  std::vector<std::string> steps;
  for (const PathStep& step : refusal.path)
    steps.push_back(std::to_string(step.place.slot) + '|' + step.before + '|' + step.after);
  return steps;
}

TEST(VerifierLog, ReadsThePathInEachFormat) {
  EXPECT_THAT(
      steps_of("; if (x) y;\n0: (15) if r1 == 0x0 goto pc+1\n R1=inv(id=0) R10=fp0\n1: (25) if r1 > 0x4 goto pc+2\n"
               "\nfrom 1 to 4: R1=inv5 R10=fp0\n4: (95) exit\nR0 !read_ok\n"),
      testing::ElementsAre("0||R1=inv(id=0) R10=fp0", "1||", "4|R1=inv5 R10=fp0|"));
  EXPECT_THAT(steps_of("0: R1=ctx() R10=fp0\n0: (b7) r2 = 0     ; R2_w=0\n1: (56) if w1 != 0x2 goto pc+7 9: frame1: "
                       "R1=scalar(var_off=(0x0; 0xff))\n"
                       "mark_precise: frame0: regs=r1 stack= before 0: (b7) r2 = 0\n9: (95) exit\n"),
              testing::ElementsAre("0|R1=ctx() R10=fp0|R2_w=0", "1||", "9|frame1: R1=scalar(var_off=(0x0; 0xff))|"));
}

TEST(VerifierLog, KeepsBothEndsOfALongPath) {
  std::string log;
  for (std::size_t slot = 0; slot < 3 * kLongestPath; ++slot) log += std::to_string(slot) + ": (b7) r0 = 0\n";
  LoadResult refusal;
  read_path(log, refusal);
  EXPECT_EQ(refusal.path_start.size(), kLongestPath);
  EXPECT_EQ(refusal.path_start.front().place.slot, 0U);
  EXPECT_EQ(refusal.path.size(), kLongestPath);
  EXPECT_EQ(refusal.refused_at()->slot, 3 * kLongestPath - 1);
}

TEST(VerifierLog, TailKeepsWholeLines) {
  EXPECT_EQ(log_tail("a\r\nb\n\nc", 2), "b\nc\n");
  EXPECT_EQ(log_tail("a\n", 2), "a\n");
}

}  // namespace
}  // namespace bpftrim
