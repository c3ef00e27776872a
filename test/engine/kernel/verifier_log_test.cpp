#include <gtest/gtest.h>

#include "kernel/loader/syscalls.h"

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
  EXPECT_EQ(complaint(kTotals), "");
  EXPECT_EQ(complaint(""), "");
}

TEST(VerifierLog, CountsProcessedInstructions) {
  EXPECT_EQ(processed_instructions("R0 !read_ok\n" + kTotals), 42U);
  EXPECT_EQ(processed_instructions("0: (b7) r0 = 0\n"), 0U);
}

TEST(VerifierLog, TailKeepsWholeLines) {
  EXPECT_EQ(log_tail("a\r\nb\n\nc", 2), "b\nc\n");
  EXPECT_EQ(log_tail("a\n", 2), "a\n");
}

}  // namespace
}  // namespace bpftrim
