#include "analysis/values/loops.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "bpf/assembly.h"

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

TEST(Loops, AreIrreducibleWithASecondEntry) {
  const auto irreducible_blocks = [](const std::string& entry) {
    const Code code = parse_code(entry + "L1:\nr0 += 1\nL2:\nif r0 < 3 goto L1; exit");
    const FlowGraph graph(code);
    return std::ranges::count_if(graph.order(), [&](BlockId id) { return lies_in_irreducible_loop(graph, id); });
  };
  EXPECT_EQ(irreducible_blocks("call 7; if r0 > 5 goto L2\n"), 2);
  EXPECT_EQ(irreducible_blocks("call 7; if r0 > 5 goto L1; r0 = 0\n"), 0);
  EXPECT_EQ(irreducible_blocks("call 7; goto L2\n"), 0);
}

}  // namespace
}  // namespace bpftrim
