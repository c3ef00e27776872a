#include "analysis/loops.h"

#include <gmock/gmock.h>

#include "isa/assembly.h"

namespace bpftrim {
namespace {

TEST(Loops, GetAJumpWhereAVerifierWouldRunOnIntoTheirHead) {
  const std::string entry = "r0 = 0; goto L2\nL1:\nr0 += 1\n";
  const std::string head = "L2:\nif r0 < 3 goto L1; exit";
  Code code = parse_code(entry + head);
  EXPECT_THAT(loops_closed_without_jump(FlowGraph(code)), testing::ElementsAre(4));
  close_loops_with_jumps(code);
  EXPECT_EQ(code, parse_code(entry + "goto L2\n" + head));
  EXPECT_THAT(loops_closed_without_jump(FlowGraph(code)), testing::IsEmpty());
}

}  // namespace
}  // namespace bpftrim
