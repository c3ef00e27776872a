#include "support/conformance.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>

#include "support/files.h"

namespace bpftrim {
namespace {

TEST(Conformance, EveryVectorPassesInTheInterpreterAndInZ3) {
  const char* named = std::getenv("BPFTRIM_CONFORMANCE");
  const std::filesystem::path path =
      named != nullptr ? named : BPFTRIM_SOURCE_DIR "/../shared/benchmarks/conformance.jsonl";
  if (named == nullptr && !exists(path)) GTEST_SKIP() << "set BPFTRIM_CONFORMANCE to the file of conformance vectors";
  const ConformanceResult result = run_conformance(path);
  EXPECT_THAT(result.failures, testing::IsEmpty());
  EXPECT_EQ(result.total, 313);
  EXPECT_EQ(result.interpreter_passed, result.total);
  EXPECT_EQ(result.z3_passed, result.total);
}

TEST(Conformance, WrongExpectationFailsBothRuns) {
  const std::filesystem::path path = testing::TempDir() + "bpftrim-vectors-" + std::to_string(getpid());
  // r0 = *(u8 *)(r1 + 0); r0 *= 3; exit
  const std::string vector = R"({"program":"711000000000000027000000030000009500000000000000","memory":"07",)";
  write_file(path, vector + R"("name":"right","r0":"0x15"})" + "\n" + vector + R"("name":"wrong","r0":"0x16"})");
  const ConformanceResult result = run_conformance(path);
  remove(path);
  EXPECT_EQ(result.interpreter_passed, 1);
  EXPECT_EQ(result.z3_passed, 1);
  EXPECT_THAT(result.failures,
              testing::ElementsAre("wrong: the interpreter gives 0x15, not 0x16", "wrong: Z3 gives 0x15, not 0x16"));
}

}  // namespace
}  // namespace bpftrim
